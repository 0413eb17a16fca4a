"""Results with one part that has no JSON form."""

from dataclasses import dataclass
from math import inf, nan
from typing import Any, TypedDict

import msgspec
import pandas as pd
import pydantic

from coldcall import ToolResult, resource, tool


@dataclass
class Item:
    price: Any


class Priced(pydantic.BaseModel):
    cost: float = pydantic.Field(serialization_alias="price")


class Model(pydantic.BaseModel):
    rows: Any


class Struct(msgspec.Struct):
    rows: Any


class Reshaped(pydantic.BaseModel):
    rows: Any

    @pydantic.field_serializer("rows", when_used="json")
    def values(self, rows):
        return list(rows.values())


VALUES = {
    "dicts": lambda: {"rows": [{"price": 1}, {"price": nan}]},
    "generator": lambda: {"rows": (Item(price) for price in (1, object()))},
    "frame": lambda: {"rows": pd.DataFrame({"price": [1, inf]})},
    "pydantic": lambda: Model(rows=[Priced(cost=1), Priced(cost=nan)]),
    "pydantic object": lambda: Model(rows=[1, {"price": object()}]),
    "msgspec": lambda: Struct([1, {"price": object()}]),
    "structured": lambda: ToolResult("Done", structured={"rows": (1, Item(inf))}),
    "meta": lambda: ToolResult("Done", meta={"price": nan}),
    "odd keys": lambda: {"unit\nprice": {7: nan}},
    "long key": lambda: {"k" * 10_000: nan},
    "key": lambda: {"rows": {(1, nan): 1}},
    "set": lambda: {"rows": {(1, nan)}},
    "reshaped": lambda: Reshaped(rows={"hidden": nan}),
    "reshaped object": lambda: Reshaped(rows={"hidden": object()}),
    "whole": lambda: nan,
}


@tool
def give(name: str):
    """One of the values."""
    return VALUES[name]()


@resource("prices://all")
def prices():
    return [Item(nan)]


class Shelf(TypedDict):
    rows: list[Item]


FILTERED = {
    "dicts": {"hidden": nan, "rows": [{"hidden": nan, "price": 1}, {"hidden": nan, "price": nan}]},
    "model": Model(rows=[{"hidden": object(), "price": 1}, {"hidden": nan, "price": nan}]),
    "frame": {"rows": pd.DataFrame({"hidden": [inf, inf], "price": [1, inf]})},
    "frame in a model": Model(rows=pd.DataFrame({"hidden": [inf], "price": [1]})),
    "object": {"rows": [Item(1), object()]},
    "tuple": {"rows": [Item(1), (1, "hidden")]},
}


@tool
def shelf(name: str) -> Shelf:
    """Its return type leaves out what is hidden."""
    return FILTERED[name]
