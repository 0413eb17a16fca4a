"""A tool, prompt or resource of a mounted server."""

from typing import NamedTuple

from coldcall.core.manifest.targets import Check, Declared


class MountTarget(NamedTuple):
    declared: Declared
    name: str
    """The server's own for it."""
    revision: str
    input: Check = Check("unchecked")
    output: Check = Check("unchecked")


TARGET = MountTarget
