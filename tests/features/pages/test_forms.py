"""The page gives the tool what the person entered, and speaks to them in words."""

import pytest

from browser import Browser, link_in

TOOLS = '''
import enum
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Annotated, Literal, NotRequired, TypedDict

import msgspec
import pydantic

from coldcall import Context, tool

Meal = Literal["tea", "soup"]
Some = Annotated[list[Meal], msgspec.Meta(min_length=1)]


class Speed(enum.IntEnum):
    NEXT_DAY = 1
    SURFACE_MAIL = 2


@dataclass
class Order:
    tip: int | None = 15
    day: date | None = date(2030, 1, 31)
    meal: Meal | None = "tea"
    address: str = "1 High St\\nLondon"
    padded: str = " x "
    note: str | None = None
    gift: bool | None = None
    meals: list[Meal] = field(default_factory=lambda: ["soup"])
    extras: Some | None = None
    price: Decimal = Decimal("1.50")
    at: datetime = datetime(2030, 1, 31, 9, 30, 15, 250, UTC)
    hour: time = time(9, 30)
    speed: Speed = Speed.NEXT_DAY
    count: int = 2


class Model(pydantic.BaseModel):
    tip: int | None = 15
    meals: list[Meal] = pydantic.Field(default_factory=lambda: ["soup"])


class Struct(msgspec.Struct):
    tip: int | None = 15
    meals: list[Meal] = msgspec.field(default_factory=lambda: ["soup"])


class Sparse(TypedDict):
    name: NotRequired[str]
    gift: NotRequired[bool]


@tool
def changes(ctx: Context, kind: str = "Order") -> dict[str, str]:
    """Each value that is not its default."""
    shape = globals()[kind]
    value, usual = ctx.elicit("Order?", shape).value, shape()
    if kind == "Sparse":
        return {name: repr(value[name]) for name in value}
    pairs = {name: (getattr(value, name), getattr(usual, name)) for name in shape.__annotations__}
    return {name: repr(new) for name, (new, old) in pairs.items() if new != old}


@tool(confirm="Send {items} by {speed} to {to}, insured: {insured}, for {price:.2f}?")
def send(
    items: list[str], speed: Speed, to: str | None = None, insured: bool = False, price: float = 3
) -> str:
    """Send."""
    return "sent"
'''


@pytest.fixture
def server(with_page):
    return with_page(None, files={"tools/main.py": TOOLS})


@pytest.fixture
def ada(server):
    return Browser(server, server.issuer)


@pytest.mark.parametrize("kind", ["Order", "Model", "Struct", "Sparse"])
def test_an_untouched_form_changes_nothing(server, ada, kind):
    assert "saved" in ada.answer(server.call("changes", {"kind": kind})).text
    assert server.call("changes", {"kind": kind}).value == {}


@pytest.mark.parametrize("kind", ["Order", "Model", "Struct"])
def test_a_default_from_a_factory_is_ticked_and_can_be_emptied(server, ada, kind):
    assert ada.open(link_in(server.call("changes", {"kind": kind}))).values["meals"] == ["soup"]
    ada.submit(meals=[], tip="")
    assert server.call("changes", {"kind": kind}).value == {"meals": "[]", "tip": "None"}


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("day", "", "None"),
        ("meal", "", "None"),
        ("address", "", "''"),
        ("address", "2 Low St\r\nLeeds", r"'2 Low St\nLeeds'"),
        ("gift", "false", "False"),
        ("extras", ["tea"], "['tea']"),
        ("price", "12.50", "Decimal('12.50')"),
        ("hour", "10:00", "datetime.time(10, 0)"),
        ("speed", "2", "<Speed.SURFACE_MAIL: 2>"),
    ],
)
def test_the_tool_gets_what_was_entered(server, ada, name, typed, value):
    ada.answer(server.call("changes"), **{name: typed})
    assert server.call("changes").value == {name: value}


@pytest.mark.parametrize(
    ("name", "typed", "advice"),
    [
        ("price", "12,50", "Give a number, such as 12.50."),
        ("hour", "late", "Give a time"),
        ("count", "", "This needs an answer."),
        ("speed", "7", "Choose from what is offered."),
    ],
)
def test_what_does_not_fit_is_said_at_once_in_words(server, ada, name, typed, advice):
    page = ada.answer(server.call("changes"), **{name: typed})
    assert (page.status, advice in page.text) == (422, True)


def test_choices_and_confirmations_are_in_words(server, ada):
    assert "Surface mail" in ada.open(link_in(server.call("changes"))).text
    asked = server.call("send", {"items": ["tea", "salt, fine"], "speed": 1})
    words = "Send tea, “salt, fine” by Next day to none, insured: no, for 3.00?"
    assert words in ada.open(link_in(asked)).text
