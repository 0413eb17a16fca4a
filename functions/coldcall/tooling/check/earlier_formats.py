"""Reads a manifest that an earlier release saved, as far as `check --against` compares it."""

from coldcall.core.codec import Json
from coldcall.core.functions.target import FunctionTarget
from coldcall.core.manifest.document import FORMAT, Manifest
from coldcall.core.manifest.entries import KINDS, Access, Confirm, Entry, Kind, Policy, Rate
from coldcall.core.manifest.settings import Settings
from coldcall.core.manifest.targets import Check, Declared
from coldcall.core.manifest.typed import from_json

_NOWHERE = Declared("", "", "")


def read(document: Json) -> Manifest:
    if (number := document.get("format")) not in range(1, FORMAT):
        return Manifest(document)
    entry = _of_format_1 if number == 1 else _of_format_2
    entries = [entry(kind, stored) for kind in KINDS for stored in document.get(kind, {}).values()]
    settings = Settings(**{"ask_by_link": False, "filter_results": False} | document["settings"])
    hooks = [Declared(*hook) for hook in document["hooks"]]
    return Manifest.of(settings, entries, hooks, document["capabilities"])


def _of_format_2(kind: Kind, stored: Json) -> Entry:
    [target] = stored["target"].values()
    input, output = (from_json(Check, target.get(side, {})) for side in ("input", "output"))
    policy = from_json(Policy, stored["policy"])
    return Entry(kind, stored["definition"], policy, FunctionTarget(_NOWHERE, input, output))


def _of_format_1(kind: Kind, stored: Json) -> Entry:
    """It had an entry's policy and target together in one `plan`."""
    plan = stored["plan"]
    confirm = Confirm(plan["confirm"], "confirmFallback" in plan) if "confirm" in plan else None
    policy = Policy(
        access=from_json(Access, stored.get("access", {})),
        headers=plan.get("headers", {}),
        confirm=confirm,
        rate_limit=Rate(*plan["rateLimit"]) if "rateLimit" in plan else None,
        background=plan.get("background", False),
    )
    checks = Check(schema=plan.get("schema")), Check(schema=plan.get("output"))
    return Entry(kind, stored["definition"], policy, FunctionTarget(_NOWHERE, *checks))
