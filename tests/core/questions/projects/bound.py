import os

from coldcall import Context, prompt, tool


@prompt
@tool(name="twin")
@tool
def ask(ctx: Context) -> str:
    """Ask one question."""
    return ctx.elicit("Name?", str).value


@tool(name="firm", confirm="Sure?")
def echo(confirmation: str) -> str:
    """Have an argument with the name of the fallback's."""
    return confirmation


@tool(confirm=f"Pay {os.environ['PRICE']}?", confirm_fallback=True)
def pay(ctx: Context, roots: bool = False) -> str:
    """Pay, perhaps after another question."""
    return f"paid {len(ctx.roots())}" if roots else "paid"
