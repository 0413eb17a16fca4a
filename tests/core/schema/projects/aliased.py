from datetime import date, datetime
from typing import Annotated

from msgspec import Meta
from pydantic import AliasChoices, BaseModel, Field, NaiveDatetime

from coldcall import tool


class Booking(BaseModel):
    guest_name: str = Field(alias="guestName")
    room: int = Field(validation_alias="roomIn", serialization_alias="roomOut")
    at: NaiveDatetime


@tool
def book(booking: Booking) -> Booking:
    """A model in both directions."""
    return booking


class Near(BaseModel):
    city: str


class Within(Near):
    radius: int = Field(validation_alias="km")


@tool
def search(area: Near | Within) -> str:
    """A union that only an alias tells apart."""
    return type(area).__name__


@tool
def span(
    start: Annotated[date, Field(alias="from")],
    page_size: int | None = Field(20, validation_alias=AliasChoices("pageSize", "size")),
) -> list:
    """Renamed parameters."""
    return [start.year, page_size]


@tool
def alarm(at: NaiveDatetime, until: Annotated[datetime, Meta(tz=False)]) -> NaiveDatetime:
    """Times with no offset."""
    return max(at, until)
