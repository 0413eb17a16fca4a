"""One of the project's own functions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from coldcall.core.manifest.targets import Binding, Check, Declared


class FunctionTarget(NamedTuple):
    declared: Declared
    input: Check = Check()
    output: Check = Check()
    binding: Binding = Binding()
    context: str | None = None
    """The parameter that receives the `Context`."""
    completers: Mapping[str, Sequence[str]] = {}
    """The parameters that have a completion function, and the keywords that it takes."""
    filtered: bool = False
    """Whether the result loses the fields that the return type does not declare."""


TARGET = FunctionTarget
