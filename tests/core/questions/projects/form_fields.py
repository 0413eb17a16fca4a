import enum
from dataclasses import dataclass, make_dataclass
from decimal import Decimal
from typing import Annotated, Literal

from msgspec import Meta
from pydantic import BaseModel

from coldcall import Context, tool


class Size(enum.IntEnum):
    SMALL = 1
    LARGE = 2


class Sizes(BaseModel):
    f: list[Size] = [Size.LARGE]


@dataclass
class Bounded:
    f: Annotated[Decimal, Meta(ge=0)] = Decimal("1.5")


def record(kind, *default):
    return make_dataclass("Form", [("f", kind, *default)])


FORMS = {
    "sizes": record(list[Size]),
    "model": Sizes,
    "size": record(Size, Size.LARGE),
    "mixed": record(list[Literal[1, "all"]]),
    "either": record(int | str, 5),
    "none": record(str, None),
    "no_choice": record(Literal["a", "b"], ""),
    "infinite": record(float, float("inf")),
    "bounded": Bounded,
}


@tool
def ask(form: str, ctx: Context) -> str:
    """Ask."""
    return repr(ctx.elicit("Which?", FORMS[form]).value.f)
