"""The question that confirms a route. It names arguments as `inputs` does, as in {query.force}."""

from collections.abc import Mapping, Sequence
from typing import Any

from coldcall.core.calls.executor import defaults_of
from coldcall.core.codec import Json
from coldcall.core.schema.prose import Prose
from coldcall.features.openapi.target import Route


def values(schema: Json, route: Route, arguments: Json) -> Json:
    """All that a question can name. `arguments` have the document's own names."""
    members = route.under_own_names(schema["properties"])
    found = _given_or_usual(members, arguments)
    for group in members.keys() & {"query", "headers", "body"}:
        listed = members[group].get("properties", {}) if isinstance(members[group], dict) else {}
        inner = _given_or_usual(listed, found[group] if isinstance(found[group], dict) else {})
        found = {f"{group}.{name}": value for name, value in inner.items()} | found
    return found


def _given_or_usual(members: Json, given: Json) -> Json:
    return {name: given.get(name, default) for name, default in defaults_of(members).items()}


class WholeNames(Prose):
    """A dot or a bracket is part of a name."""

    def get_field(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        return kwargs[name], name
