"""What runs when an entry is called.

A kind of target is a package. Its `target.py` names a named tuple as `TARGET`, which the manifest
stores, and its `executor.py` names what runs it as `EXECUTOR`.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Protocol, Self

from coldcall.core.codec import Json

Engine = Literal["fast", "full", "written", "unchecked"]
"""The first two check a schema that was derived from types, and `written` any other."""


class Check(NamedTuple):
    """How the arguments, or the result, are validated. Every target has one for each."""

    engine: Engine = "written"
    schema: Json | None = None
    """Only if the definition does not publish it exactly."""
    closed: bool = False
    """In place of `schema`, where the published one lacks only `additionalProperties: false`."""


class Declared(NamedTuple):
    """Where in the project a declaration is found again."""

    module: str
    role: str
    key: str


class Binding(NamedTuple):
    """What it takes to turn valid arguments into a function's keywords."""

    accepted: Sequence[str] | None = None
    """None if all that the schema allows are passed on."""
    converted: Sequence[str] = ()
    """Those whose types are not JSON's own."""
    nullable: Mapping[str, bool] = {}
    """Those that can be None, and whether each has a default."""
    copied: Mapping[str, bool] = {}
    """Those with a mutable default, and whether a value that is sent can hold one too."""
    fixed: Sequence[str] = ()
    """Those that `partial` has given."""
    aliases: Mapping[str, Sequence[str]] = {}
    """Those with other names, of which the first is the published one."""


class Target(Protocol):
    @property
    def input(self) -> Check: ...
    @property
    def output(self) -> Check: ...
    def _replace(self, *, input: Check = ..., output: Check = ...) -> Self: ...


def kind_of(target: Target) -> str:
    """Its package, as in features.mounts."""
    return type(target).__module__.removeprefix("coldcall.").removesuffix(".target")
