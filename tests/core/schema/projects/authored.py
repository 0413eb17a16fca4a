"""Declarations that the libraries underneath read in different ways."""

import enum
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
import pydantic
from msgspec import Meta

from coldcall import Context, tool


class Level(enum.Enum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class Shade(enum.Enum):
    grey = "grey"
    gray = "grey"  # noqa: PIE796 (an alias)
    black = "black"


class Cat(pydantic.BaseModel):
    kind: Literal["cat"]


class Paint(pydantic.BaseModel):
    shade: Shade


class Ticket(msgspec.Struct):
    rising: Literal["low", "medium", "high"]
    falling: Literal["medium", "low", "high"]


@dataclass
class Gap:
    text: Annotated[str, Meta(pattern=r"^\W\s$")]


@dataclass
class Tree:
    children: list["Tree"]


@dataclass
class Basket:
    items: list
    notes: dict[str, int]


def matching(pattern):
    return Annotated[str, Meta(pattern=pattern)]


def stating(**keywords):
    return Annotated[str, Meta(extra_json_schema=keywords)]


def taking(name, annotation):
    def function(x):
        return repr(x)

    function.__annotations__ = {"x": annotation, "return": str}
    tool(name=name, description="Show the value.")(function)


for name, annotation in {
    "digits": matching(r"^\d{5}$"),
    "word": matching(r"^\w+$"),
    "space": matching(r"^\s$"),
    "dot": matching(r"^.$"),
    "python_end": matching(r"^\d{,2}\Z"),
    "letters": stating(pattern=r"^\p{L}+$"),
    "field_letters": Annotated[str, pydantic.Field(pattern=r"^\p{L}+$")],
    "gap": Gap,
    "keys": dict[matching(r"^\w+$"), Level],
    "uri": stating(format="uri"),
    "email": stating(format="email"),
    "day": stating(format="date"),
    "text_or_bytes": str | bytes,
    "bytes_or_text": bytes | Annotated[str, "Text."],
    "lists": list[bytes] | list[str],
    "literal": Literal["low", "medium", "high"],
    "level": list[Level] | None,
    "ticket": Ticket,
    "paint": Paint,
    "short": Annotated[set[int] | str, Meta(max_length=2)],
    "tree": Tree,
    "few": Annotated[frozenset[int], Meta(max_length=2)] | None,
}.items():
    taking(name, annotation)


@tool
def empty(x: Basket, y: list[list[int]], ctx: Context) -> str:
    """Change the arguments, and then ask a question."""
    for part in x.items[0], x.items, x.notes, y[0], y:
        part.clear()
    return ctx.elicit("Sure?", str).action


@tool
def cat(x: Cat) -> Cat:
    """Hand the cat back."""
    return x
