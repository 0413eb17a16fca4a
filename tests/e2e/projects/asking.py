import enum
import os
import time
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

import urllib3
from msgspec import Meta

from coldcall import Context, connection, tool

FORGE = os.environ["FORGE_URL"]

forge = connection(
    "Forge",
    authorize_url=f"{FORGE}/auth",
    token_url=f"{FORGE}/token",
    client_id="app",
    secret="forge-app",
    scopes=["openid", "email"],
)


def wording(order: str) -> str:
    return f"Refund 42.00 to Acme for order {order}?"


@tool(destructive=True, confirm=wording)
def refund(order: str) -> str:
    """Refund an order."""
    return f"Refunded {order}."


@dataclass
class Trip:
    airport: Annotated[str, Meta(pattern="^[A-Z]{3}$", description="Its code, such as FCO.")]
    day: date
    email: Annotated[str, Meta(extra_json_schema={"format": "email"})]
    seat: Literal["aisle", "window"]
    bags: Annotated[int, Meta(ge=0, le=3)] = 1
    budget: float | None = None
    insured: bool = True
    meals: list[Literal["tea", "soup"]] = field(default_factory=list)
    back: datetime | None = None

    def __post_init__(self):
        if self.airport == "XXX":
            raise ValueError("there is no such airport")


@tool
def book(city: str, ctx: Context) -> Trip | str:
    """Book a trip."""
    trip = ctx.elicit(f"How do you go to {city}?", Trip)
    return trip.value if trip else trip.action


class Speed(enum.IntEnum):
    NEXT_DAY = 1
    SURFACE_MAIL = 2


@dataclass
class Delivery:
    tip: int | None = 15
    day: date | None = date(2030, 1, 31)
    drink: Literal["tea", "milk"] | None = "tea"
    address: str = "1 High St\nLondon"
    note: str | None = None
    sides: list[Literal["rice", "bread"]] = field(default_factory=lambda: ["rice"])
    extras: Annotated[list[Literal["fork", "napkin"]], Meta(min_length=1)] | None = None
    price: Decimal = Decimal("1.50")
    arrival: datetime = datetime(2030, 1, 31, 9, 30, 15, tzinfo=UTC)
    speed: Speed = Speed.NEXT_DAY


@tool
def deliver(order: str, ctx: Context) -> dict[str, str]:
    """What differs from the usual delivery."""
    given = vars(ctx.elicit(f"How should {order} come?", Delivery).value)
    return {name: str(given[name]) for name in given if given[name] != vars(Delivery())[name]}


@tool(background=True)
def survey(ctx: Context) -> str:
    """Ask in the middle of a task."""
    return ctx.elicit("How was it?", str).value


@tool
def enrol(ctx: Context) -> str:
    """Two questions in one round, and a visit in the next."""
    name, age = ctx.gather(lambda: ctx.elicit("Name?", str), lambda: ctx.elicit("Age?", int))
    paid = ctx.elicit("Pay the fee.", url=f"{FORGE}/jwks")
    return f"{name.value}, {age.value}, {paid.action}"


@tool
def whoami(ctx: Context, meeting: str = "", workers: int = 0) -> str:
    """The user's address at Forge, asked for once so many workers have met in a folder."""
    if meeting:
        Path(meeting, str(os.getpid())).touch()
        while len(os.listdir(meeting)) < workers:
            time.sleep(0.01)
    headers = {"Authorization": f"Bearer {forge.token(ctx)}"}
    return urllib3.request("GET", f"{FORGE}/me", headers=headers).json()["email"]


@tool
def disconnect(ctx: Context) -> None:
    """Forget the user's account at Forge."""
    forge.forget(ctx)
