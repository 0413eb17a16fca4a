import ipaddress
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import msgspec
import numpy as np
import numpy.typing as npt
import pandas as pd
import polars as pl
import psycopg.rows
import psycopg2.extras
import pydantic
import sqlalchemy
from asyncpg.protocol.protocol import _create_record

from coldcall import ToolResult, tool

SALES = pd.DataFrame({"city": ["a", "b", "a"], "n": [1, 2, 3]})
DAYS = pd.to_datetime(["2030-01-30", "2030-01-31", "2030-02-01"])


def sqlite(query="select 1 as id, 'x' as name"):
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        return database.execute(query).fetchone()


def alchemy():
    engine = sqlalchemy.create_engine("sqlite://", poolclass=sqlalchemy.NullPool)
    with engine.connect() as database:
        return database.execute(sqlalchemy.text("select 1 as id, 'x' as name")).one()


def dict_row():
    row = psycopg2.extras.DictRow.__new__(psycopg2.extras.DictRow)
    row.__setstate__(([1, "x"], {"id": 0, "name": 1}))
    return row


class Model(pydantic.BaseModel):
    held: Any


class Struct(msgspec.Struct):
    held: Any


VALUES = {
    "scalars": lambda: [np.int8(1), np.True_, np.float32(0.1), np.float64("nan"), np.array(2)],
    "strided": lambda: np.arange(6, dtype="float32").reshape(2, 3).T[::2] / 10,
    "masked": lambda: [np.ma.array([1, 2], kind, mask=[0, 1]) for kind in ("i8", "f4")],
    "structured": lambda: np.array([(1, np.nan)], dtype=[("a", "i4"), ("b", "f4")]),
    "times": lambda: [
        np.array(["2030-01-31", "NaT"], "datetime64[ns]"),
        np.datetime64("2030-01-31"),
        np.timedelta64(90, "s"),
    ],
    "columns": lambda: pd.DataFrame(
        {
            "int": pd.array([2**60 + 1, None], "Int64"),
            "float": np.array([0.1, np.nan], "float32"),
            "nullable": pd.array([0.1, None], "Float32"),
            "text": ["a", None],
            "kind": pd.Categorical([1, None]),
            "at": pd.to_datetime(["2030-01-31", None], utc=True),
            "took": pd.to_timedelta(["90s", None]),
            7: [Decimal("1.5"), None],
        }
    ),
    "sorted": lambda: SALES[SALES.n > 1].sort_values("n", ascending=False),
    "grouped": lambda: SALES.groupby("city").n.sum(),
    "by month": lambda: SALES.groupby(DAYS.month).n.sum(),
    "frame by year": lambda: SALES[["n"]].groupby(DAYS.year).sum(),
    "huge": lambda: pd.DataFrame(np.zeros((600_000, 10), "int64")),
    "years": lambda: pd.Series({2021: 10, 2024: 12}),
    "counted": lambda: pd.Series([0, 0, 1]).value_counts().to_frame(),
    "picked": lambda: SALES.n.iloc[np.array([2, 0, 1], "int32")],
    "aggregated": lambda: SALES.groupby("city").agg({"n": ["max"]}),
    "levels": lambda: SALES.groupby(["city", "n"]).size().head(1),
    "repeated index": lambda: SALES.set_index("city", drop=False).head(1),
    "counts": lambda: pd.Series([7, 7]).value_counts(),
    "series": lambda: [SALES.n, SALES.iloc[0], SALES.head(0)],
    "polars": lambda: pl.DataFrame(
        {"x": [0.1, float("nan")], "v": [[0.1], None]},
        schema={"x": pl.Float32, "v": pl.List(pl.Float32)},
    ),
    "nested": lambda: [Model(held=np.arange(2)), Struct(pl.Series([1, None])), {np.int8(1): pd.NA}],
    "structured result": lambda: ToolResult("Done", structured={"rows": SALES.head(1)}),
    "addresses": lambda: [ipaddress.ip_network("10.0.0.0/8"), ipaddress.ip_interface("::1/64")],
    "rows": lambda: [
        sqlite(),
        alchemy(),
        alchemy()._mapping,
        _create_record({"id": 0, "name": 1}, (1, "x")),
        psycopg.rows._make_nt("utf-8", b"id", b"name")(1, "x"),
        dict_row(),
    ],
    "tuples": lambda: pd.DataFrame({"a": [np.nan]}).itertuples(index=False),
    "join": lambda: sqlite("select 1 as id, 2 as id"),
    "lazy": lambda: pl.LazyFrame({"a": [1]}),
    "twice": lambda: pd.DataFrame([[1, 2]], columns=[1, "1"]),
    "infinite": lambda: np.array([np.inf]),
    "complex": lambda: np.array([1j]),
}


@tool
def give(name: str):
    """One of the values."""
    return VALUES[name]()


@dataclass
class Report:
    frame: pd.DataFrame
    other: pl.DataFrame | None
    vector: npt.NDArray[np.float64]
    mean: np.float64
    host: ipaddress.IPv4Address | ipaddress.IPv6Address


@tool
def report(host: ipaddress.IPv4Address | ipaddress.IPv6Address) -> Report:
    """Declared types."""
    return Report(SALES.head(1), None, np.ones(1), np.float64("nan"), host + 1)


@dataclass
class Place:
    city: str


@tool
def places() -> dict[str, list[Place]]:
    """More columns than are declared."""
    return {"frame": SALES.head(1), "rows": [sqlite("select 'a' as city, 1 as n")]}


@tool
def pairs() -> list[tuple[int, str]]:
    """Rows by position."""
    return iter([sqlite(), alchemy()])
