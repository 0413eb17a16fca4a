from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from coldcall import Header, tool


@dataclass
class Stop:
    name: str = "Bank"
    minutes: int = 1


@tool
def train(
    line: str = "red",
    cars: int = 4,
    limit: int | None = 20,
    since: date | None = None,
    colour: Literal["1", "2"] = "2",
    price: Decimal | None = None,
    stop: Stop | None = None,
    tags: list[str] | None = None,
    key: str | float = "k",
    data: bytes | None = None,
    depot: Annotated[int, Header("Depot")] = 3,
):
    """Answers with its arguments."""
    return locals()


@tool
def needs(cars: int):
    """Has no default."""
