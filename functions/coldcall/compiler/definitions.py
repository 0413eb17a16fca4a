"""What holds for a tool's definition, whatever its target."""

import inspect
import re
import string
from collections.abc import Callable

from coldcall.compiler import explicit_schemas, options, rates
from coldcall.compiler.problems import Unusable, suggest
from coldcall.core.codec import Json
from coldcall.core.manifest.entries import Confirm, Entry, Policy, Traits
from coldcall.core.manifest.settings import Settings
from coldcall.core.manifest.targets import Target
from coldcall.core.questions.confirmation import TOKEN

PORTABLE_NAME_LENGTH = 48
"""Model APIs take 64 characters, and clients put the server's name in front."""

_TOOL_NAME = re.compile(r"[A-Za-z0-9_.-]{1,128}")
_HINTS = {
    "read_only": "readOnlyHint",
    "destructive": "destructiveHint",
    "idempotent": "idempotentHint",
    "open_world": "openWorldHint",
}


def tool(
    definition: Json,
    given: Json,
    settings: Settings,
    target: Target,
    arguments: set[str],
    traits: Traits,
    context: str | None = None,
) -> Entry:
    """A tool's entry, with all that its options say. A confirmation may name its `arguments`."""
    if not _TOOL_NAME.fullmatch(definition["name"]):
        raise Unusable("its name must be 1 to 128 ASCII letters, digits, _ or -. Pass name=.")
    definition, schema = dict(definition), definition["inputSchema"]
    policy = Policy(
        options.access(given),
        headers=explicit_schemas.header_paths(schema),
        confirm=_confirm(given, arguments, context, traits.origin == "document"),
        rate_limit=rates.parse(given.get("rate_limit", settings.rate_limit or "none")),
        background=given.get("background", False),
        pinned=given.get("pinned", False),
    )
    if given.get("confirm_fallback"):
        about = "Leave this out, unless this tool has given you a value for it."
        added = {TOKEN: {"type": "string", "description": about}}
        definition["inputSchema"] = schema | {"properties": schema.get("properties", {}) | added}
    if policy.background is True:
        # A client without the extension may get a handle, and would refuse it for not fitting.
        output = target.output._replace(schema=definition.pop("outputSchema", None))
        target = target._replace(output=output)
    if traits.files:
        definition["_meta"] = definition.get("_meta", {}) | {"openai/fileParams": [*traits.files]}
    asks = (
        traits.asks
        or any(slot.required for slot in traits.files.values())
        or bool(policy.confirm and settings.ask_by_link == "anyone")
    )
    return Entry("tools", definition, policy, target, traits=traits._replace(asks=asks))


def _confirm(given: Json, known: set[str], context: str | None, whole: bool) -> Confirm | None:
    words, fallback = given.get("confirm"), given.get("confirm_fallback", False)
    if fallback and words is None:
        raise Unusable("confirm_fallback needs confirm, the question to ask.")
    if fallback and TOKEN in known:
        raise Unusable(f"confirm_fallback adds the parameter {TOKEN!r}. Rename yours.")
    if callable(words):
        _check_wording_function(words, {*known, "ctx", context or "ctx"})
        return Confirm(None, fallback)
    if words is not None:
        _check_wording(words, known, whole)
        return Confirm(words, fallback)
    return None


def hints(given: Json) -> Json:
    if given.get("read_only") and given.get("destructive"):
        raise Unusable("it cannot be both read_only and destructive. Remove one.")
    return {hint: given[option] for option, hint in _HINTS.items() if option in given}


def _check_wording(words: object, known: set[str], whole: bool) -> None:
    """Unless names are `whole`, a dot or a bracket reaches into an argument."""
    if not isinstance(words, str):
        raise Unusable("confirm must be the question, or a function that returns it.")
    try:
        fields = [part[1] for part in string.Formatter().parse(words)]
    except ValueError as error:
        raise Unusable(f"confirm is not a usable format string: {error}.") from None
    for field in [field for field in fields if field is not None]:
        name = field if whole else re.split(r"[.\[]", field)[0]
        if name not in known:
            raise Unusable(f"confirm names {{{name}}}, which it lacks. {suggest(name, known)}")


def _check_wording_function(function: Callable[..., object], known: set[str]) -> None:
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise Unusable(f"its confirm function cannot be given {name!r} by name. Name each one.")
        if name not in known and parameter.default is parameter.empty:
            raise Unusable(
                f"its confirm function takes {name!r}, which the tool lacks. {suggest(name, known)}"
            )


def name_warnings(name: str) -> list[str]:
    warnings = []
    if "." in name:
        warnings.append("some model APIs refuse a dot in a name. Use _ or - instead.")
    if len(name) > PORTABLE_NAME_LENGTH:
        warnings.append(
            "with a client's prefix its name may pass the 64 characters that model APIs take. "
            f"Keep it to {PORTABLE_NAME_LENGTH}."
        )
    return warnings
