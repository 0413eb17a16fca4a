"""`search_tools`, and the two tools that never run, since the one that they name is called."""

from functools import cached_property, partial
from typing import Any

from coldcall.core.api.call import Call
from coldcall.core.api.context import Inside
from coldcall.core.calls.executor import Executor
from coldcall.core.codec import Json
from coldcall.core.manifest.entries import Entry
from coldcall.core.protocol import downgrading
from coldcall.core.protocol.errors import ToolError, excerpt
from coldcall.core.protocol.request import Request
from coldcall.core.schema.arguments import BadArguments
from coldcall.features.search.target import USUAL_LIMIT, SearchTarget


class SearchExecutor(Executor[SearchTarget]):
    hooked = False  # It stands for a list, and hooks do not run around those.

    def inner(self, request: Request, sent: Json) -> tuple[Entry, Json] | None:
        if self.target.calls == "nothing":
            return None
        try:
            checked = self.check(sent)
        except BadArguments as error:
            raise ToolError(str(error)) from None
        name, catalog = checked["name"], self.services.catalog
        entry = catalog.manifest.get("tools", name)
        entry = catalog.admit(
            request,
            entry if entry and entry.is_for_models else None,
            lambda: ToolError(f"There is no tool {excerpt(name)}. Find one with search_tools."),
        )
        if self.target.calls == "read_only" and not entry.hint("readOnlyHint"):
            raise ToolError(f"{name} is not read-only, so nothing was done. Use call_tool for it.")
        # The client cannot know to copy these arguments into headers. Any that it sends must hold.
        paths, given = entry.policy.headers, request.channel.headers
        copied = {key: paths[key] for key in paths if f"mcp-param-{key.lower()}" in given}
        request.entry = entry._replace(policy=entry.policy._replace(headers=copied))
        return entry, checked.get("arguments") or {}

    def run(self, call: Call) -> Any:
        request, catalog = Inside(call.ctx).request, self.services.catalog
        query, limit = call.arguments["query"].strip(), call.arguments.get("limit") or USUAL_LIMIT
        names = self._index.search(query, int(limit), partial(catalog.shows, request))
        found = filter(None, (catalog.manifest.get("tools", name) for name in names))
        revision = request.client.revision
        page = {"tools": [downgrading.definition(entry.definition, revision) for entry in found]}
        if "rewording" in catalog.manifest.wiring.parts:
            return self.services.part("rewording").apply(call.ctx, page)
        return page

    @cached_property
    def _index(self) -> Any:
        manifest = self.services.manifest
        from coldcall.features.search.index import Index  # Paid for by the first search.

        return Index(manifest.data["search"], manifest.folder or self.services.root)


EXECUTOR = SearchExecutor
