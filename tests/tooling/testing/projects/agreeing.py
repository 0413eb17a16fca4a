from dataclasses import dataclass

from coldcall import Context, tool


@dataclass
class Trip:
    bags: int = 1
    seat: str = "aisle"


ASKERS = {
    "bare": lambda ctx: ctx.elicit("Sure?").action,
    "url": lambda ctx: ctx.elicit("Pay.", url="https://pay.example").action,
    "bool": lambda ctx: ctx.elicit("Sure?", bool).action,
    "trip": lambda ctx: ctx.elicit("Trip?", Trip).action,
    "sample": lambda ctx: ctx.sample("Hi").text,
    "roots": lambda ctx: str(ctx.roots()),
}


@tool(confirm=lambda kind: "Sure?" if kind == "confirm" else None)
def ask(kind: str, ctx: Context) -> str:
    """Ask."""
    return "accept" if kind == "confirm" else ASKERS[kind](ctx)
