from typing import Any, Literal, NamedTuple

from coldcall.core.api.context import Context, Inside
from coldcall.core.schema import encoding


class Call(NamedTuple):
    """One call of a tool, resource or prompt, as hooks and executors see it."""

    kind: Literal["tool", "resource", "prompt", "event"]
    name: str
    arguments: dict[str, Any]
    """Checked, and of their declared types. What a hook changes here, the function receives."""
    ctx: Context
    reads_result: bool = False
    """Whether the call has been made, and its caller now asks what its task has come to."""

    @property
    def hints(self) -> dict[str, bool]:
        """All four, with what MCP assumes of any that a tool leaves out."""
        given = self._definition.get("annotations", {}) if self.kind == "tool" else {}
        read_only = bool(given.get("readOnlyHint", self.kind != "tool"))
        return {
            "read_only": read_only,
            "destructive": bool(given.get("destructiveHint", not read_only)),
            "idempotent": bool(given.get("idempotentHint", read_only)),
            "open_world": bool(given.get("openWorldHint", True)),
        }

    @property
    def meta(self) -> dict[str, Any]:
        """A copy of the `meta` that it was declared with."""
        return dict(encoding.plain(self._definition.get("_meta", {})))

    @property
    def _definition(self) -> dict[str, Any]:
        entry = Inside(self.ctx).request.entry
        return entry.definition if entry else {}
