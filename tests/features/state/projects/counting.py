import sys

from coldcall import Call, Context, before_call, tool


@before_call
def charge(call: Call):
    if call.name == "charged":
        call.ctx.store.update("charges", lambda count: count + 1, default=0)


@tool(confirm="Sure?")
def charged(ctx: Context) -> int:
    """A hook writes before the confirmation."""
    return ctx.store.get("charges")


@tool(name="later", background=True)
@tool
def order(ctx: Context) -> list[int]:
    """Writes before, between and after its questions."""
    number = ctx.store.update("orders", lambda count: count + 1, default=0)
    ctx.store.update("visits", lambda count: count + 1, default=0)
    ctx.elicit(f"Order {number}?")
    ctx.store.update("orders", lambda count: count + 10)
    ctx.elicit("Really?")
    ctx.store.put("visits", ctx.store.get("visits") + 10)
    return [number, ctx.store.get("orders"), ctx.store.get("visits")]


@tool
def moody(ctx: Context) -> int:
    """Asks only while the test says so."""
    count = ctx.store.update("calls", lambda count: count + 1, default=0)
    if sys.modules[__name__].asks:
        ctx.elicit("Sure?")
    return count


@tool
def append_in_place(ctx: Context) -> None:
    """Forgets to return the list."""
    ctx.store.update("cart", lambda items: items.append("tea"), default=[])


@tool
def read_then(verb: str, ctx: Context) -> None:
    """Lets another call in between its read and its write."""
    ctx.store.get("cart")
    sys.modules[__name__].meanwhile()
    ctx.store.put("cart", ["late"]) if verb == "put" else ctx.store.delete("cart")


@tool
def cart(ctx: Context, items: list[str] | None = None) -> list:
    """Sets the cart if it is given one, and shows it."""
    if items:
        ctx.store.put("cart", items)
    return [ctx.store.get("cart"), ctx.store.keys()]


@tool
def share_nothing(ctx: Context) -> str:
    """Hands over what a look-up did not find."""
    return ctx.share(None, "a.csv").uri


@tool
def branching(ctx: Context) -> list:
    """What it stores changes the way that its later rounds take."""
    ctx.store.put("cart", [])
    ctx.store.update("cart", lambda items: [*items, "tea"])
    if not ctx.store.get("terms"):
        ctx.store.put("terms", "pending")
    if ctx.store.get("terms") == "pending":
        ctx.elicit("Do you accept?")
        ctx.store.put("terms", "accepted")
    for _ in range(100):
        ctx.store.update("rows", lambda rows: [*rows, "x" * 80], default=[])
    ctx.elicit("A receipt?")
    return [ctx.store.get("cart"), ctx.store.get("terms"), len(ctx.store.get("rows"))]


@tool
def invoice(ctx: Context) -> None:
    """Counts without `update`."""
    ctx.store.put("cart", ctx.store.get("cart", 0) + 1)
    ctx.elicit("Send it?")
