"""Parameters whose checking could cost far more than their size."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, TypedDict
from uuid import UUID

import msgspec
import pydantic

from coldcall import tool


@dataclass
class Add:
    left: "Add | Mul | int"
    op: Literal["+"]


@dataclass
class Mul:
    left: "Add | Mul | int"
    op: Literal["*"]


class AddDict(TypedDict):
    op: Literal["+"]
    left: "AddDict | MulDict | int"


class MulDict(TypedDict):
    op: Literal["*"]
    left: "AddDict | MulDict | int"


class AddStruct(msgspec.Struct, tag="+", tag_field="op"):
    left: "AddStruct | MulStruct | int"


class MulStruct(msgspec.Struct, tag="*", tag_field="op"):
    left: "AddStruct | MulStruct | int"


class AddModel(pydantic.BaseModel):
    left: "AddModel | MulModel | int"
    op: Literal["+"] = "+"


class MulModel(pydantic.BaseModel):
    left: "AddModel | MulModel | int"
    op: Literal["*"] = "*"


@dataclass
class Bare:
    left: "Bare | Noted | int"


@dataclass
class Noted:
    left: "Bare | Noted | int"
    op: str


class Bag(msgspec.Struct):
    members: set[int]


AddModel.model_rebuild()


def taking(name, annotation):
    def function(x):
        return type(x).__name__

    function.__annotations__ = {"x": annotation, "return": str}
    tool(name=name, description="Name the type.")(function)


def fitting(name, member, **root):
    schema = {"type": "object", "properties": {"x": member}, "required": ["x"], **root}
    tool(name=name, description="Name the type.", input_schema=schema)(lambda x: type(x).__name__)


for name, annotation in {
    "dataclass": Add | Mul,
    "typed_dict": AddDict | MulDict,
    "struct": AddStruct | MulStruct,
    "model": AddModel | MulModel,
    "untagged": Bare | Noted,
    "dataclasses": list[Add | Mul],
    "models": list[AddModel | MulModel],
    "untagged_list": list[Bare | Noted],
    "scalars": list[str | int | None],
    "dates": list[date | str],
    "floats": list[float],
    "rows": list[dict[str, int]],
    "anything": Any,
    "integer_set": set[int],
    "float_set": set[float],
    "pair_set": set[tuple[int, int]],
    "uuid_set": frozenset[UUID],
    "decimal_keys": dict[Decimal, int],
    "bag": Bag,
    "blob": bytes,
    "backtracking": Annotated[str, msgspec.Meta(pattern="^(a+)+$")],
}.items():
    taking(name, annotation)

TERM = {"oneOf": [{"$ref": "#/$defs/+"}, {"$ref": "#/$defs/*"}, {"type": "integer"}]}
TERMS = {op: {"type": "object", "properties": {"left": TERM, "op": {"const": op}}} for op in "+*"}
LINK = {"type": ["object", "integer"], "properties": {"left": {"$ref": "#/$defs/twice"}}}
TWICE = {"twice": {"allOf": [LINK, LINK]}}

fitting("written", TERM, **{"$defs": TERMS})
fitting("twice", {"items": {"$ref": "#/$defs/twice"}}, **{"$defs": TWICE})
fitting("optional", {"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "null"}]})
fitting("unique", {"uniqueItems": True})
fitting("cents", {"items": {"not": {"multipleOf": 0.01}}})
fitting("listed", {"items": {"anyOf": [{"enum": [1, 2, 3.5]}, {"maximum": 1}]}})
