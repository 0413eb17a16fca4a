import os

from coldcall import Context, connection, tool

runs = []
URL = os.environ["PROVIDER"]
bank = connection("bank", authorize_url=f"{URL}/authorize", token_url=f"{URL}/token", client_id="a")


@tool(name="pay_later", confirm="Pay?", rate_limit="9/day", background=True)
@tool(confirm="Pay?", rate_limit="9/day")
def pay(ctx: Context) -> str:
    """Acts, and keeps a count."""
    runs.append("paid")
    ctx.store.update("paid", lambda count: count + 1, default=0)
    return "paid"


@tool(background=True)
def pay_asking(ctx: Context) -> str:
    """Asks while it is a task."""
    ctx.elicit("Pay?")
    return pay(ctx)


@tool(name="pay_there_later", background=True, rate_limit="1/day")
@tool
def pay_there(ctx: Context) -> str:
    """Needs the user's account."""
    bank.token(ctx)
    return pay(ctx)


@tool
def count(ctx: Context) -> int:
    """What has been stored."""
    return ctx.store.get("paid", 0)
