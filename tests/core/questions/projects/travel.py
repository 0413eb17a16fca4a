import enum
import os
from dataclasses import dataclass
from datetime import date

from coldcall import Context, ProtocolError, ToolError, resource, tool


class Seat(enum.Enum):
    AISLE = "aisle"


@dataclass
class Trip:
    day: date
    seat: Seat = Seat.AISLE
    bags: int | None = None


@tool
def book(ctx: Context, city: str = "Rome") -> str:
    """Book."""
    try:
        trip = ctx.elicit(f"When to {city}?", Trip)
    except Exception as error:
        if not isinstance(error, ProtocolError | ToolError):
            return "swallowed"
        raise
    if not trip:
        return trip.action
    return f"{trip.value!r} for {ctx.elicit('Name?', str).value}"


@tool
async def several(ctx: Context) -> str:
    """Several."""
    link, words, roots = ctx.gather(
        lambda: ctx.elicit("Pay.", url="https://example.com/pay"),
        lambda: ctx.sample("Hi", model_preferences=["small"]),
        ctx.roots,
    )
    return f"{link.action} {words.text} {roots[0].uri}"


@tool
def priced(ctx: Context) -> str:
    """Its question changes between rounds."""
    return ctx.elicit(f"Pay {os.environ['PRICE']}?", key="pay").action


@tool
def able(ctx: Context) -> list:
    """Able."""
    return [kind for kind in ("elicit", "elicit_url", "sample", "roots") if ctx.can_ask(kind)]


@resource("x://asking", cache_seconds=60)
def asking(ctx: Context) -> str:
    return ctx.elicit("Name?", str).value


@tool(name="soft", confirm="Delete {id} ({how})?", confirm_fallback=True)
@tool(confirm="Delete {id} ({how})?")
def delete(id: str, how: str = "for good") -> str:
    """Delete."""
    return "deleted"
