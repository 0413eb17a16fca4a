"""Values whose `secret` has no JSON form, under return types that drop it and keep it."""

import sqlite3
import threading
from contextlib import closing
from dataclasses import dataclass
from math import inf, nan
from typing import Any, TypedDict

import msgspec
import numpy as np
import pandas as pd
import polars as pl
import pydantic
import sqlalchemy

from coldcall import resource, tool

LOCK = threading.Lock()


class Named(TypedDict):
    name: str


class Whole(Named):
    secret: Any


class Shelf(TypedDict):
    rows: list[Named]


@dataclass(frozen=True)
class Frozen:
    name: str
    secret: Any


class Model(pydantic.BaseModel):
    name: str
    secret: Any

    @pydantic.field_serializer("name", when_used="json")
    def masked(self, name):
        return name[0]


class Models(pydantic.BaseModel):
    rows: list[Model]


class Struct(msgspec.Struct):
    name: str
    secret: Any


def sqlite(query):
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        return database.execute(query).fetchall()


def alchemy(query):
    engine = sqlalchemy.create_engine("sqlite://", poolclass=sqlalchemy.NullPool)
    with engine.connect() as database:
        return database.execute(sqlalchemy.text(query)).all()


QUERY = "select 'a' as name, 1 as secret union all select 'b', 9e999"
FRAME = pd.DataFrame({"name": ["a", "b"], "secret": [1, inf]})
ROWS = {
    "pandas": FRAME,
    "pandas objects": FRAME.assign(secret=[1, LOCK]),
    "pandas index": FRAME.set_index("secret"),
    "pandas series": [FRAME.iloc[0], FRAME.iloc[1]],
    "pandas tuples": list(FRAME.itertuples(index=False)),
    "pandas repeated": FRAME[["name", "secret", "secret"]],
    "polars": pl.DataFrame({"name": ["a", "b"], "secret": [1.0, inf]}),
    "polars structs": pl.Series([{"name": "a", "secret": 1.0}, {"name": "b", "secret": inf}]),
    "structured": np.array([("a", 1), ("b", 1j)], [("name", "U1"), ("secret", "c8")]),
    "object array": np.array([Frozen("a", 1), Frozen("b", LOCK)]),
    "sqlite": sqlite(QUERY),
    "sqlalchemy": alchemy(QUERY),
    "mappings": [row._mapping for row in alchemy(QUERY)],
    "dicts": [{"name": "a", "secret": 1}, {"name": "b", "secret": nan}],
    "set": {Frozen("b", LOCK), Frozen("a", 1)},
    "pydantic": [Model(name="ann", secret=nan), Model(name="bob", secret=LOCK)],
    "msgspec": [Struct("a", nan), Struct("b", LOCK)],
}


@tool
def cases() -> list[str]:
    """The names of the values."""
    return list(ROWS)


@tool
def named(case: str) -> list[Named]:
    """Drops the secret."""
    return ROWS[case]


@tool
def whole(case: str) -> list[Whole]:
    """Keeps the secret."""
    return ROWS[case]


@tool
def nested() -> Shelf:
    """Drops it from within a model."""
    return Models(rows=ROWS["pydantic"])


@resource("rows://joined")
def joined() -> list[Named]:
    """Such a row is an array, which cannot be cut down by name."""
    return sqlite("select 'a' as name, 'b' as name, 'hunter2' as secret")
