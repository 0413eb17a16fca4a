from typing import Annotated

from coldcall import Call, Context, Header, before_call, tool


@before_call
def note(call: Call) -> None:
    call.ctx.audit(hooked=call.name)


@tool(read_only=True, pinned=True)
def opening_hours() -> str:
    """Say when the shop is open."""
    return "Always"


@tool(read_only=True, anonymous=True)
def getWeatherForecast(city: Annotated[str, Header("City")], days: int = 1) -> list[str]:
    """Predict rain and temperatures."""
    return [city] * days


@tool(confirm="Cancel {order}?", rate_limit="1/hour")
def cancel_order(order: str) -> str:
    """Stop an order from being shipped."""
    return f"Cancelled {order}"


@tool(background=True)
def export_orders(ctx: Context) -> str:
    """Write all orders to a spreadsheet."""
    return "Exported"


@tool(scopes=["refunds"])
def refund_order() -> str:
    """Give back the money for an order."""
    return "Refunded"


@tool(groups=["staff"], read_only=True)
def list_fraudulent_orders() -> str:
    """Orders, orders, orders and more orders."""
    return "None"


@tool(meta={"ui": {"visibility": ["app"]}})
def redraw_orders() -> str:
    """For the app alone."""
    return "Drawn"
