"""Gives a tool the schemas that clients can read, and keeps its exact ones for checking calls."""

from coldcall.compiler.portable import shapes, vocabulary
from coldcall.core.manifest.entries import CLOSED, Entry

# Those that a result of a derived type is checked for, and that every validator reads alike.
_CHECKED_FORMATS = frozenset({"date", "uuid", "ipv4", "ipv6"})


def for_clients(entry: Entry) -> Entry:
    if entry.kind != "tools" or entry.traits.origin == "server":
        return entry
    definition, input, output = dict(entry.definition), entry.target.input, entry.target.output

    exact = definition["inputSchema"]
    definition["inputSchema"] = shown = shapes.convertible(exact)
    if shown != exact and input.schema is None:
        # Most tools differ only in that, and a second copy would slow every cold start.
        only_opened = shown | CLOSED == exact
        input = input._replace(closed=True) if only_opened else input._replace(schema=exact)

    if exact := definition.get("outputSchema"):
        formats = _CHECKED_FORMATS if output.engine in ("fast", "full") else frozenset()
        definition["outputSchema"] = shown = vocabulary.common(exact, "output", formats)
        if shown != exact and output.schema is None:
            output = output._replace(schema=exact)

    target = entry.target._replace(input=input, output=output)
    return entry._replace(definition=definition, target=target)
