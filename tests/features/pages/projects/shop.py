from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta

from coldcall import Context, prompt, tool

runs, prices = [], {"7": 42}


def wording(order: str, ctx: Context, note: str):
    if order in prices:
        return f"Refund {prices[order]:.2f}{note} to {ctx.caller.subject}?"
    return None


@tool(confirm=wording)
def refund(order: str, note: str = "") -> str:
    """Refund."""
    runs.append(order)
    return "refunded"


async def wrong_wording():
    return False


@tool(confirm=wrong_wording)
def broken() -> None:
    """Its function returns neither words nor None."""


@tool(name="soft", confirm="Delete {id}?", confirm_fallback=True)
@tool(confirm="Delete {id}?")
def delete(id: str) -> str:
    """Delete."""
    runs.append(id)
    return "deleted"


@dataclass
class Trip:
    day: date
    code: Annotated[str, Meta(pattern="^[A-Z]{3}$")]
    bags: Annotated[int, Meta(ge=0, le=3)] = 1
    insured: bool = True
    seat: Literal["aisle", "window"] = "aisle"
    meals: list[Literal["tea", "soup"]] = field(default_factory=list)
    back: datetime | None = None

    def __post_init__(self):
        if self.code == "XXX":
            raise ValueError("there is no such airport")


@tool(name="book_later", background=True)
@tool
def book(ctx: Context) -> list:
    """Book."""
    answer = ctx.elicit("Where to?", Trip)
    return [answer.action, answer.value]


@tool
def interview(ctx: Context) -> list:
    """Two rounds, of which the first has two questions."""
    both = ctx.gather(lambda: ctx.elicit("Name?", str), lambda: ctx.elicit("Age?", int))
    visit = ctx.elicit("Pay.", url="https://pay.example/1")
    runs.append("interview")
    return [both[0].value, both[1].value, visit.action]


@tool
def visit(url: str, ctx: Context) -> None:
    """Visit."""
    ctx.elicit("Look.", url=url)


@tool(confirm="Sure?")
def then_roots(ctx: Context) -> int:
    """One question for the page, and one for the client."""
    return len(ctx.roots())


@tool(background=True, confirm="Export?")
def export(ctx: Context) -> str:
    """Export."""
    return ctx.elicit("Format?", str).value


@prompt
def letter(ctx: Context) -> str:
    """Write."""
    return ctx.elicit("To whom?", str).value
