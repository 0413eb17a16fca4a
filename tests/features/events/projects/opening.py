from dataclasses import dataclass

from coldcall import Call, Context, ToolError, before_call, event, tool


@dataclass
class Summary:
    title: str


@dataclass
class Ticket(Summary):
    org: str = ""
    urgent: bool = False


@event(groups=["support"])
def ticket_opened(ticket: Ticket, ctx: Context, only_urgent: bool = False) -> Summary | None:
    """A ticket was opened."""
    if ctx.caller.subject == "unlucky":
        raise OSError
    if ticket.org == ctx.caller.claims.get("org", "") and (ticket.urgent or not only_urgent):
        return ticket
    return None


@tool
def open_ticket(title: str, org: str = "", to: str | None = None) -> None:
    """Open a ticket."""
    ticket_opened.emit(Ticket(title, org), to=to)


@before_call
def guard(call: Call) -> None:
    if call.kind == "event" and call.ctx.caller.subject == "banned":
        raise ToolError("Not on your plan.")
