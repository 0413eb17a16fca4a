"""Tells the questions that ask for nothing but the user's word."""

from coldcall.core.codec import Json


def sole_box(schema: Json) -> str | None:
    """The name of a form's only field, if that is a yes or no."""
    match list(schema.get("properties", {}).items()):
        case [(str(name), {"type": "boolean"})]:
            return name
    return None


def is_yes_or_no(params: Json) -> bool:
    schema = params.get("requestedSchema", {})
    return not schema.get("properties") or sole_box(schema) is not None
