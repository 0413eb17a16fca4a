from dataclasses import dataclass

from coldcall import Context, tool


@dataclass
class Sure:
    sure: bool = False


@dataclass
class Order:
    wrapped: bool
    count: int = 0


FORMS = {
    "bool": bool,
    "optional": bool | None,
    "record": Sure,
    "schema": {"type": "object", "properties": {"sure": {"type": "boolean"}}},
    "int": int,
    "str": str,
    "order": Order,
}


@tool
def delete(form: str, ctx: Context) -> list:
    """Delete."""
    answer = ctx.elicit("Delete?", FORMS[form])
    return ["deleted" if answer else "kept", answer.action]
