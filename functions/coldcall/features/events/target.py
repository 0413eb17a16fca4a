"""The function of an event."""

from typing import NamedTuple

from coldcall.core.manifest.targets import Binding, Check, Declared


class EventTarget(NamedTuple):
    declared: Declared
    emitted: str
    """The parameter that receives what was emitted."""
    input: Check = Check()
    output: Check = Check()
    binding: Binding = Binding()
    context: str | None = None
    filtered: bool = False


TARGET = EventTarget
