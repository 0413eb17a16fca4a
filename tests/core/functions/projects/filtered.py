import threading
from dataclasses import dataclass
from typing import Any, Generic, Literal, NamedTuple, TypedDict, TypeVar

import attrs
import msgspec
from pydantic import BaseModel, Field, RootModel, SerializeAsAny, computed_field

from coldcall import ToolResult, resource, tool

T = TypeVar("T")


class User(BaseModel):
    full_name: str = Field(serialization_alias="name")


class UserInDb(User):
    hash: str = "secret"


class Admin(User):
    hash: str


@dataclass
class Person:
    name: str


@dataclass
class StoredPerson(Person):
    hash: Any = "secret"


class Struct(msgspec.Struct, rename={"full_name": "name"}):
    full_name: str


class StoredStruct(Struct):
    hash: str = "secret"


class Compact(msgspec.Struct, array_like=True):
    name: str


class StoredCompact(Compact):
    hash: str = "secret"


@attrs.define
class Attrs:
    name: str


@attrs.define
class StoredAttrs(Attrs):
    hash: str = "secret"


class Typed(TypedDict):
    name: str


@dataclass
class Page(Generic[T]):
    items: list[T]


class Pair(NamedTuple):
    rank: int
    user: Person


class Team(BaseModel):
    lead: SerializeAsAny[User | dict[str, str]]

    @computed_field
    def size(self) -> int:
        return 1


class Club(Team):
    hash: str = "secret"


class Cat(TypedDict):
    kind: Literal["cat"]
    hash: str


class Dog(TypedDict):
    kind: Literal["dog"]


STORED, ROW, ANN = UserInDb(full_name="Ann"), {"name": "Ann", "hash": "secret"}, {"name": "Ann"}
# The return type, what is returned, and what is sent.
CASES = {
    "pydantic": (User, STORED, ANN),
    "dataclass": (Person, StoredPerson("Ann"), ANN),
    "unencodable": (Person, StoredPerson("Ann", threading.Lock()), ANN),
    "struct": (Struct, StoredStruct("Ann"), ANN),
    "compact": (Compact, StoredCompact("Ann"), ["Ann"]),
    "attrs": (Attrs, StoredAttrs("Ann"), ANN),
    "typed": (Typed, ROW, ANN),
    "dict": (User, ROW, ANN),
    "by_name": (User, {"full_name": "Ann", "hash": "secret"}, ANN),
    "foreign": (Person, STORED, ANN),
    "deep": (dict[str, list[User | None]], {"a": (STORED, None)}, {"a": [ANN, None]}),
    "nearest": (
        list[Admin | User],
        [STORED, Admin(full_name="Ann", hash="h")],
        [ANN, ANN | {"hash": "h"}],
    ),
    "or_dict": (list[dict[str, str] | User], [STORED, ROW, {"e": "x"}], [ANN, ANN, {"e": "x"}]),
    "tagged": (Cat | Dog, {"kind": "dog", "hash": "secret"}, {"kind": "dog"}),
    "generic": (Page[User], Page([STORED]), {"items": [ANN]}),
    "pair": (Pair, Pair(1, StoredPerson("Ann")), [1, ANN]),
    "root": (RootModel[list[User]], [STORED], [ANN]),
    "nested": (Team, Club(lead=STORED), {"lead": ANN, "size": 1}),
    "tool_result": (User, ToolResult(structured=STORED), ANN),
    "undeclared": (dict, ROW, ROW),
}


def publish(name, hint, value):
    def function() -> hint:
        return value

    tool(name=name, description="A case.")(function)


for name, (hint, value, _) in CASES.items():
    publish(name, hint, value)


@tool
def expected():
    """What each case sends."""
    return {name: case[2] for name, case in CASES.items()}


@tool(background=True)
def later() -> User:
    """In the worker."""
    return STORED


@resource("users://ann")
def ann() -> User:
    """As a resource."""
    return STORED
