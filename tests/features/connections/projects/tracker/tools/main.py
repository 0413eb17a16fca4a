import os

from coldcall import Context, openapi, tool

from ._services import tracker

openapi("api.json", base_url=os.environ["PROVIDER"], connection=tracker)


@tool(name="job", background=True)
@tool(name="careful", confirm="Sure?")
@tool(anonymous=True)
def token(ctx: Context) -> str:
    """Shows the token, as no real tool would."""
    return tracker.token(ctx)


@tool
def disconnect(ctx: Context) -> None:
    """Disconnect."""
    tracker.forget(ctx)
