"""Everything that differs between revisions of the protocol. A new revision is a new row."""

from typing import Literal, NamedTuple

from coldcall.core.protocol.errors import INVALID_PARAMS


class Revision(NamedTuple):
    name: str
    modern: bool
    """No handshake: each request carries its version and the client's capabilities."""
    structured: Literal["never", "object", "any"]
    """What `structuredContent` may be."""
    bad_arguments: Literal["result", "error"]
    resource_not_found: int
    lacks: frozenset[str]
    """Fields, content types, capabilities and kinds of question that came later."""


_FROM_2026_07 = frozenset({"extensions", "events"})
_FROM_2025_11 = _FROM_2026_07 | {"icons", "elicit_url"}
_FROM_2025_06 = _FROM_2025_11 | {"title", "outputSchema", "_meta", "resource_link", "elicit"}
_FROM_2025_03 = _FROM_2025_06 | {"annotations", "audio", "completions"}

REVISIONS = {
    revision.name: revision
    for revision in (
        Revision("2026-07-28", True, "any", "result", INVALID_PARAMS, frozenset()),
        Revision("2025-11-25", False, "object", "result", -32002, _FROM_2026_07),
        Revision("2025-06-18", False, "object", "error", -32002, _FROM_2025_11),
        Revision("2025-03-26", False, "never", "error", -32002, _FROM_2025_06),
        Revision("2024-11-05", False, "never", "error", -32002, _FROM_2025_03),
    )
}

LATEST = REVISIONS["2026-07-28"]
LEGACY = {name: revision for name, revision in REVISIONS.items() if not revision.modern}
LATEST_LEGACY = REVISIONS["2025-11-25"]
UNSTATED = REVISIONS["2025-03-26"]
"""The last revision whose clients sent no version with their requests."""


def agree(offered: object) -> Revision:
    """The answer to `initialize`: the client's revision if it is served, else a counter-offer."""
    return LEGACY.get(offered, LATEST_LEGACY) if isinstance(offered, str) else LATEST_LEGACY
