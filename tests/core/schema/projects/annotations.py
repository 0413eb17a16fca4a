import enum
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import (
    Annotated,
    Any,
    ClassVar,
    Generic,
    Literal,
    NamedTuple,
    NotRequired,
    Optional,
    TypedDict,
    TypeVar,
)
from uuid import UUID

import annotated_types as at
import pydantic
from msgspec import Meta

from coldcall import tool


class Colour(enum.Enum):
    RED = "red"


@dataclass
class Cat:
    name: str


@dataclass(frozen=True, slots=True)
class Dog:
    name: str
    tricks: Annotated[int, at.Ge(0), "How many."] = 0


@dataclass
class Home:
    pet: Cat | Dog
    since: date | None = None


@dataclass
class Tree:
    children: list["Tree"]


class Filter(TypedDict):
    colour: Colour
    limit: NotRequired[Annotated[int, at.Le(5)]]


class Point(NamedTuple):
    x: int
    y: int


T = TypeVar("T")


@dataclass
class Box(Generic[T]):
    kind: ClassVar[int] = 3
    item: T
    size: Annotated[int, at.Ge(1)] = 1
    seen: list = field(init=False, default_factory=list)


class Patch(pydantic.BaseModel):
    note: str | None = None

    def __repr__(self):
        return repr(self.model_dump(exclude_unset=True))


class User(pydantic.BaseModel):
    age: int = pydantic.Field(ge=0)
    colour: Colour = Colour.RED


@tool
def integer(x: int) -> str:
    """Echo."""
    return repr(x)


@tool
def number(x: float) -> str:
    """Echo."""
    return repr(x)


@tool
def boolean(x: bool) -> str:
    """Echo."""
    return repr(x)


@tool
def optional_text(x: str | None) -> str:
    """Echo."""
    return repr(x)


@tool
def integer_or_text(x: int | str) -> str:
    """Echo."""
    return repr(x)


@tool
def typing_optional(x: Optional[int]) -> str:  # noqa: UP045
    """Echo."""
    return repr(x)


@tool
def texts(x: list[str]) -> str:
    """Echo."""
    return repr(x)


@tool
def integers(x: list[int]) -> str:
    """Echo."""
    return repr(x)


@tool
def numbers_by_text(x: dict[str, float]) -> str:
    """Echo."""
    return repr(x)


@tool
def texts_by_integer(x: dict[int, str]) -> str:
    """Echo."""
    return repr(x)


@tool
def bare_dict(x: dict) -> str:
    """Echo."""
    return repr(x)


@tool
def anything(x: Any) -> str:
    """Echo."""
    return repr(x)


@tool
def pair(x: tuple[int, str]) -> str:
    """Echo."""
    return repr(x)


@tool
def any_length_tuple(x: tuple[int, ...]) -> str:
    """Echo."""
    return repr(x)


@tool
def named_tuple(x: Point) -> str:
    """Echo."""
    return repr(x)


@tool
def integer_set(x: set[int]) -> str:
    """Echo."""
    return repr(x)


@tool
def mixed_literal(x: Literal["a", 1]) -> str:
    """Echo."""
    return repr(x)


@tool
def number_or_literal(x: float | Literal["a", 1]) -> str:
    """Echo."""
    return repr(x)


@tool
def list_of_number_literal_or_date(x: list[float | Literal[1] | date]) -> str:
    """Echo."""
    return repr(x)


@tool
def decimal_or_literal(x: Decimal | Literal[1]) -> str:
    """Echo."""
    return repr(x)


@tool
def colour(x: Colour) -> str:
    """Echo."""
    return repr(x)


@tool
def day(x: date) -> str:
    """Echo."""
    return repr(x)


@tool
def day_or_text(x: date | str) -> str:
    """Echo."""
    return repr(x)


@tool
def duration(x: timedelta) -> str:
    """Echo."""
    return repr(x)


@tool
def uuid(x: UUID) -> str:
    """Echo."""
    return repr(x)


@tool
def binary(x: bytes) -> str:
    """Echo."""
    return repr(x)


@tool
def number_and_decimal(x: tuple[float, Decimal]) -> str:
    """Echo."""
    return repr(x)


@tool
def decimal(x: Decimal) -> str:
    """Echo."""
    return repr(x)


@tool
def positive_decimal(x: Annotated[Decimal, at.Gt(0)]) -> str:
    """Echo."""
    return repr(x)


@tool
def bounded_optional(x: Annotated[int | None, Meta(ge=1)]) -> str:
    """Echo."""
    return repr(x)


@tool
def cat(x: Cat) -> str:
    """Echo."""
    return repr(x)


@tool
def dog(x: Dog) -> str:
    """Echo."""
    return repr(x)


@tool
def cats_or_dogs(x: list[Cat | Dog]) -> str:
    """Echo."""
    return repr(x)


@tool
def home(x: Home) -> str:
    """Echo."""
    return repr(x)


@tool
def tree(x: Tree) -> str:
    """Echo."""
    return repr(x)


@tool
def typed_dict(x: Filter) -> str:
    """Echo."""
    return repr(x)


@tool
def box_of_date(x: Box[date]) -> str:
    """Echo."""
    return repr(x)


@tool
def patch(x: Patch) -> str:
    """Echo."""
    return repr(x)


@tool
def lowered(x: pydantic.constr(to_lower=True)) -> str:
    """Echo."""
    return repr(x)


@tool
def dollar_pattern(x: Annotated[str, Meta(pattern="^[a$]+$")]) -> str:
    """Echo."""
    return repr(x)


@tool
def user(x: User) -> str:
    """Echo."""
    return repr(x)


@tool
def optional_users(x: list[User] | None) -> str:
    """Echo."""
    return repr(x)


@tool
def field_bound(x: Annotated[int, pydantic.Field(ge=1)]) -> str:
    """Echo."""
    return repr(x)


@tool
def text(x: str) -> str:
    """Echo."""
    return repr(x)


@tool
def literal_one(x: Literal[1]) -> str:
    """Echo."""
    return repr(x)


@tool
def moment(x: datetime) -> str:
    """Echo."""
    return repr(x)


@tool
def meta_bound(x: Annotated[int, Meta(ge=1)]) -> str:
    """Echo."""
    return repr(x)


@tool
def short_text(x: Annotated[str, at.Len(2, 3)]) -> str:
    """Echo."""
    return repr(x)


@tool
def field_pattern(x: Annotated[str, pydantic.Field(pattern="^a")]) -> str:
    """Echo."""
    return repr(x)


@tool
def box_of_integer(x: Box[int]) -> str:
    """Echo."""
    return repr(x)


@tool
def defaulted(x: int = 20) -> str:
    """Echo."""
    return repr(x)


@tool
def optional_defaulted(x: int | None = 20) -> str:
    """Echo."""
    return repr(x)


@tool
def optional(x: int | None) -> str:
    """Echo."""
    return repr(x)


@tool
def field_default(x: int = pydantic.Field(20, ge=1)) -> str:
    """Echo."""
    return repr(x)


@tool
def annotated_default(x: Annotated[int, pydantic.Field(default=20)]) -> str:
    """Echo."""
    return repr(x)


@tool
def several(x: int, y: Dog, z: str, status: str = "all") -> str:
    """Echo."""
    return repr(x)


@tool
def awkward(x: Home, a: list, b: dict, c: Filter, d: tuple[int, str], e: User, g: Colour) -> str:
    """Echo."""
    return repr(x)


@tool
def is_declared_class(x: Home) -> bool:
    """Compare."""
    return x == Home(Dog("d", 1)) and type(x.pet) is Dog
