from dataclasses import dataclass

from coldcall import ToolResult, resource, tool


@dataclass
class User:
    name: str
    age: int


@dataclass
class Stored(User):
    hash: str = "secret"


@resource("users://row")
def row() -> list[User]:
    """A driver's plain rows."""
    return [("Ann", 1, "secret")]


@tool
def either() -> User | ToolResult:
    """Lacks a field, and has one too many."""
    return {"name": "Ann", "hash": "secret"}


@tool
def in_content() -> User:
    """The record as content too."""
    return ToolResult([Stored("Ann", 1)], structured=Stored("Ann", 1))
