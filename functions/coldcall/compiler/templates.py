"""From an RFC 6570 template to a pattern. The library parses; the RFC defines no matching."""

import re
from typing import Any

import uritemplate

from coldcall.compiler.problems import Unusable
from coldcall.core.manifest.entries import Template

_EXPRESSION = re.compile(r"\{[^{}]+\}")
_QUERY = ("?", "&")

# By operator: what leads, what separates, and what a value may hold.
_FORMS = {
    "": ("", ",", "[^/?#]"),
    "+": ("", ",", "[^?#]"),
    "#": ("#", ",", "."),
    "/": ("/", "/", "[^/?#]"),
    ".": (".", ".", "[^/?#.]"),
    ";": (";", ";", "[^/?#;]"),
}


def compile_template(template: str) -> tuple[Template, list[str]]:
    """What `protocol.resources` matches by, and the variables' names."""
    literals = _EXPRESSION.split(template)
    if any("{" in literal or "}" in literal for literal in literals):
        raise Unusable(f"the braces in {template!r} do not pair up.")
    query: list[str] = []
    lists: dict[str, str] = {}
    names: list[str] = []
    # Literals, and for each variable its name, what it may hold and whether it spans segments.
    steps: list[Any] = [literals[0]]

    for expression, literal in zip(
        uritemplate.URITemplate(template).variables, literals[1:], strict=True
    ):
        operator = expression.operator.value
        for index, (name, modifiers) in enumerate(expression.variables):
            if not name.isidentifier() or name in names or modifiers["prefix"]:
                raise Unusable(
                    f"{name!r} must be a parameter's name, used once and with no :prefix."
                )
            names.append(name)
            if operator in _QUERY:
                query.append(name)
                lists |= {name: "&"} if modifiers["explode"] else {}
                continue
            if operator not in _FORMS or query:
                raise Unusable(f"{{{expression.original}}} cannot be matched where it stands.")
            lead, separator, allowed = _FORMS[operator]
            steps[-1] += (separator if index else lead) + (f"{name}=" if operator == ";" else "")
            if modifiers["explode"]:
                lists[name], allowed = separator, "[^?#]"
            steps += [(name, allowed, allowed in ("[^?#]", ".")), ""]
        steps[-1] += literal

    return Template(_pattern(steps, bool(query)), query, lists, specificity(template)), names


def specificity(template: str) -> int:
    return len(_EXPRESSION.sub("", template))


def _pattern(steps: list[Any], has_query: bool) -> str:
    variables, literals = steps[1::2], steps[2::2]
    if sum(spans for _, _, spans in variables) > 1 or "" in literals[:-1]:
        raise Unusable(
            "its URI could be read in two ways. Put text between variables, "
            "and let only one of them span segments."
        )
    pattern = re.escape(steps[0])
    for index, ((name, allowed, spans), literal) in enumerate(
        zip(variables, literals, strict=True)
    ):
        piece = f"(?P<{name}>{allowed}+?){re.escape(literal)}"
        # An atomic group settles on its first fit, so that no URI can make the match slow.
        pattern += piece if spans or index == len(variables) - 1 else f"(?>{piece})"
    if has_query:
        pattern += f"(?:{'&' if '?' in ''.join(steps[::2]) else '[?]'}(?P<_query>[^#]*))?"
    return str(pattern)
