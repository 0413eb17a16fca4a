"""From a decorated function to its event."""

import re

from coldcall.compiler import explicit_schemas, options
from coldcall.compiler.problems import Report, Unusable
from coldcall.compiler.scan import Found
from coldcall.compiler.signatures import Signature
from coldcall.core.api.context import Context
from coldcall.core.api.options import Options
from coldcall.core.manifest.entries import Entry, Policy
from coldcall.core.manifest.targets import Check
from coldcall.core.schema import deriving
from coldcall.features.events.target import EventTarget

_OPTIONS = options.table(Options)


def entries(found: Found, report: Report) -> list[Entry]:
    given = options.check(found.declaration.options, _OPTIONS)
    signature = Signature(found.declaration.subject, report, given=1)
    definition = options.definition(found.declaration.name, signature.description, given)
    [(emitted, hint)] = signature.given.items() or [("", None)]
    if hint in (None, Context):
        raise Unusable("its first parameter is what was emitted, and needs that type.")
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,128}", definition["name"]):
        raise Unusable("its name must be 1 to 128 ASCII letters, digits, dots, _ or -. Pass name=.")
    if "description" not in definition:
        raise Unusable("it has no description. Write a docstring, or pass description=.")
    schema = signature.apply_aliases(signature.derive_input())
    if given.get("anonymous") or signature.files:
        raise Unusable("a subscriber must have signed in, and can send no File.")
    payload = deriving.without_null(signature.derive_output(even_if_vague=True) or {})
    if payload.get("type") != "object":
        raise Unusable("it must return a record or a dict, as in `-> Ticket | None`.")

    definition |= {"delivery": ["webhook"], "inputSchema": schema, "payloadSchema": payload}
    target = EventTarget(
        found.declared,
        emitted,
        Check(deriving.engine_for(schema)),
        Check(deriving.engine_for(payload), payload),
        signature.binding,
        signature.context,
        found.settings.filter_results and signature.returns_records,
    )
    policy = Policy(options.access(given), explicit_schemas.header_paths(schema))
    return [Entry("events", definition, policy, target)]
