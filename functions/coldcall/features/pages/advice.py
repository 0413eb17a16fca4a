"""What to tell a person whose entry does not fit its field."""

import re
from datetime import time
from typing import Any

from coldcall.core.codec import Json
from coldcall.core.schema import patterns
from coldcall.core.schema.validation import validator_for

_KINDS = {
    "integer": "a whole number",
    "number": "a number, such as 12.50",
    "email": "an e-mail address",
    "uri": "a web address, such as https://example.com",
    "date": "a date, such as 2030-01-31",
    "date-time": "a date and time, such as 2030-01-31 09:00",
    "time": "a time, such as 09:00",
    "uuid": "an id, such as 123e4567-e89b-12d3-a456-426614174000",
    patterns.DECIMAL: "a number, such as 12.50",
    patterns.LOCAL_TIME: "a date and time, such as 2030-01-31 09:00",
}
LIMITS = {
    "minimum": "At least {}.",
    "maximum": "At most {}.",
    "exclusiveMinimum": "More than {}.",
    "exclusiveMaximum": "Less than {}.",
    "multipleOf": "A multiple of {}.",
    "minItems": "Choose at least {}.",
    "maxItems": "Choose at most {}.",
}
_LENGTHS = {"minLength": "Use at least {} characters.", "maxLength": "Use at most {} characters."}
_CLASSES = {
    "[A-Z]": "capital letter",
    "[a-z]": "small letter",
    "[A-Za-z]": "letter",
    "[a-zA-Z]": "letter",
    "[0-9]": "digit",
    r"\d": "digit",
}
_RUN = re.compile(
    rf"({'|'.join(map(re.escape, _CLASSES))})(?:\{{(\d+(?:,\d+)?)\}}|(\+))?|((?:[\w @:/#-]|\\\W)+)"
)


def advice(field: Json, value: Any) -> str:
    """Empty if the value fits."""
    for keyword in "type", "format", "pattern", *LIMITS, *_LENGTHS:
        if keyword in field and not _fits({keyword: field[keyword]}, value):
            if words := (LIMITS | _LENGTHS).get(keyword):
                return words.format(field[keyword])
            return _how_to_write(field, str(field[keyword]))
    return "" if _fits(field, value) else "Choose from what is offered."


def _fits(schema: Json, value: Any) -> bool:
    if schema == {"format": "time"}:  # The validator leaves it alone, since it needs no zone here.
        try:
            time.fromisoformat(value)
        except ValueError:
            return False
    return not validator_for(schema, "full").problems(value, "")


def _how_to_write(field: Json, syntax: str) -> str:
    if words := _KINDS.get(syntax) or _spelled_out(syntax):
        return f"Give {words}."
    examples = field.get("examples") or [field.get("default")]
    such_as = f", such as {examples[0]}" if examples[0] else ""
    return f"This is not written in the way that is needed{such_as}."


def _spelled_out(pattern: str) -> str | None:
    """A pattern of the plainest kind in words, as `^[A-Z]{3}$` is "3 capital letters"."""
    runs = list(_RUN.finditer(pattern))
    if pattern != f"^{''.join(run[0] for run in runs)}$":
        return None
    parts = []
    for kind, count, more, literal in (run.groups() for run in runs):
        if literal:
            parts.append("“{}”".format(re.sub(r"\\(.)", r"\1", literal)))
        else:
            number = "one or more" if more else (count or "1").replace(",", " to ")
            parts.append(f"{number} {_CLASSES[kind]}{'s' * (number != '1')}")
    return ", then ".join(parts)
