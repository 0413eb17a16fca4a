"""The tool that searches, and the two that stand for whichever tool their arguments name."""

from typing import Literal, NamedTuple

from coldcall.core.manifest.targets import Check

USUAL_LIMIT = 5


class SearchTarget(NamedTuple):
    calls: Literal["nothing", "read_only", "any"] = "nothing"
    input: Check = Check("fast")
    output: Check = Check()


TARGET = SearchTarget
