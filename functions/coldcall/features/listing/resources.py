"""`resources/list`: the manifest's own first, and then what each template's function gives."""

import inspect
import re
from contextlib import suppress
from functools import partial
from itertools import islice

from coldcall.core import codec
from coldcall.core.calls.run import Run
from coldcall.core.codec import Json
from coldcall.core.content.blocks import ResourceLink
from coldcall.core.protocol import downgrading
from coldcall.core.protocol.catalog import Denied
from coldcall.core.protocol.errors import InvalidParams, NotFound, ToolError
from coldcall.core.protocol.outcomes import Complete, Outcome
from coldcall.core.protocol.request import Request
from coldcall.core.protocol.server import cache_hints
from coldcall.core.schema import encoding
from coldcall.core.services import Services

_CURSOR = re.compile(r"listed\.([0-9]{1,4})\.([0-9]{1,9})")
"""Which template, and how many of its links have been passed. No other cursor has a dot."""


def answer(services: Services, request: Request) -> Outcome:
    names, hints = services.manifest.data["listing"], cache_hints(request, 0, "private")
    page: Json = {"resources": []}
    first, passed = 0, 0
    if "." not in (cursor := request.optional("cursor", str)):
        page = codec.loads_own(codec.dumps(services.catalog.page(request, "resources")))
    elif found := _CURSOR.fullmatch(cursor):
        first, passed = map(int, found.groups())
    else:
        raise InvalidParams(
            "The cursor is not one that this list gave out. Start again without it."
        )

    for number in () if "nextCursor" in page else range(first, len(names)):
        entry = services.manifest.get("resourceTemplates", names[number])
        if entry and services.catalog.shows(request, entry.policy.access):
            room = services.settings.page_size - len(page["resources"])
            start = passed if number == first else 0
            links = services.runner().consult(request, entry, partial(_listed, start, room + 1))
            page["resources"] += filter(None, (_shown(services, request, e) for e in links[:room]))
            if len(links) > room:
                page["nextCursor"] = f"listed.{number}.{start + room}"
                break
    request.entry = None
    return Complete(page | hints)


def _listed(start: int, count: int, run: Run) -> list[ResourceLink]:
    """Whoever a `before_call` hook would refuse is shown nothing."""
    run.begin(None)
    call, function = run.start({}), run.executor.options["list"]
    try:
        run.hooks.before(run.scope, call)
    except (ToolError, NotFound, LookupError):  # The last, for an argument that a list has not.
        return []
    given = run.scope.call(function, *[call.ctx for _ in inspect.signature(function).parameters])
    links: list[ResourceLink] = run.scope.call(list, islice(given, start, start + count))
    if not all(isinstance(link, ResourceLink) for link in links):
        raise TypeError(f"The list function of {run.entry.name} must give ResourceLinks")
    return links


def _shown(services: Services, request: Request, link: ResourceLink) -> Json | None:
    """None if another entry serves that URI, under rules that the caller does not meet."""
    with suppress(NotFound, Denied):
        entry, _ = services.resources.admit(request, link.uri)
        usual = {name: entry.definition[name] for name in entry.definition.keys() & {"mimeType"}}
        described = usual | {name: link.block[name] for name in link.block if name != "type"}
        return downgrading.definition(encoding.plain(described), request.client.revision)
    return None
