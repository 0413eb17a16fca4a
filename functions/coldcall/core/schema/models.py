"""Conversion by pydantic, kept linear.

pydantic tries every member of a union in full, so a recursive union of models doubles its work at
each level. A value that would take too long is therefore converted from its leaves up, where a
`Literal` field tells the models apart. Where none does, it is refused.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from types import UnionType
from typing import Annotated, Any, ClassVar, Union, get_args, get_origin

from coldcall.core import codec
from coldcall.core.codec import Json
from coldcall.core.schema import records
from coldcall.core.schema.converting import Custom
from coldcall.core.schema.encoding import plain

_MOST_VISITS = 1_000_000
_MOST_VISITS_FOR_EACH_PART = 64
_AROUND_FIELDS = ("definitions", "definition-ref", "model", "dataclass", "function-after")
_VALIDATORS_FIRST = ("function-before", "function-wrap")
_NOT_SCHEMAS = ("default", "metadata", "serialization", "config", "expected", "members")
_TOO_DEEP = (
    "it is too large or too deep for a union whose members look alike. Give each object the field "
    "that says which member it is, or send less"
)


class Pydantic(Custom):
    """Stands for a type that pydantic describes and converts."""

    annotation: ClassVar[Any]
    adapter: ClassVar[Any]

    @classmethod
    def decode(cls, value: Any) -> Any:
        try:
            if _visits(value, ways := cls.ways()) <= _MOST_VISITS:
                return cls.adapter.validate_json(_as_json(value))
            built = _from_the_leaves(value, cls.annotation, ways)
            return cls.adapter.validate_python(built, strict=False)
        except sys.modules["pydantic"].ValidationError as failure:
            problems = [
                f"{'.'.join(map(str, error['loc']))} {error['msg']}".strip()
                for error in failure.errors(include_url=False, include_input=False)[:20]
            ]
            raise ValueError("; ".join(problems)) from None

    @classmethod
    @cache
    def ways(cls) -> int:
        return _ways_down(cls.adapter.core_schema, _named(cls.adapter.core_schema))

    @classmethod
    def tags(cls) -> dict[str, list[Any]]:
        return _tags(cls.annotation) if _is_model(cls.annotation) else {}


def _as_json(value: Any) -> bytes:
    try:
        return codec.dumps(value)
    except TypeError:  # It holds a Decimal.
        return codec.dumps(plain(value))


def _from_the_leaves(value: Any, hint: Any, ways: int) -> Any:
    """pydantic takes a model's instance as it is, so it looks at each level once."""
    if type(value) not in (dict, list):
        return value
    options = list(_options(hint))
    inner = [each for option in options for each in get_args(option) if each is not ...]
    if type(value) is list:
        return [_from_the_leaves(item, inner, ways) for item in value]
    models = [option for option in options if _is_model(option)]
    fitting = [
        model
        for model in models
        if all(value[key] in allowed for key, allowed in _tags(model).items() if key in value)
    ]
    if len(fitting) == 1:
        hints = _hints(fitting[0])
        fields = {key: _from_the_leaves(value[key], hints.get(key), ways) for key in value}
        return fitting[0].model_validate(fields, strict=False)
    if inner and not models:
        return {key: _from_the_leaves(item, inner, ways) for key, item in value.items()}
    if hint and _visits(value, ways) > _MOST_VISITS_FOR_EACH_PART * len(_as_json(value)):
        raise ValueError(_TOO_DEEP)
    return value


def _options(hint: Any) -> Iterator[Any]:
    if isinstance(hint, list) or get_origin(hint) in (Union, UnionType):
        for member in hint if isinstance(hint, list) else get_args(hint):
            yield from _options(member)
    elif meant := get_args(hint)[0] if get_origin(hint) is Annotated else records.meaning(hint):
        yield from _options(meant)
    else:
        yield hint


def _is_model(hint: Any) -> bool:
    return isinstance(hint, type) and hasattr(hint, "model_validate")


@cache
def _hints(model: Any) -> Json:
    """By the key that each field is read from."""
    fields = model.model_fields.items()
    keys = [f.validation_alias if isinstance(f.validation_alias, str) else n for n, f in fields]
    return {key: field.annotation for key, (_, field) in zip(keys, fields, strict=True)}


@cache
def _tags(model: Any) -> dict[str, list[Any]]:
    """What each `Literal` field allows, unless a validator could rewrite it first."""
    schema, tags = model.__pydantic_core_schema__, {}
    for name, field in _fields(schema, _named(schema), _AROUND_FIELDS).items():
        node, key = field["schema"], field.get("validation_alias", name)
        node = node["schema"] if node["type"] == "default" else node
        if node["type"] == "literal" and isinstance(key, str):
            tags[key] = plain(node["expected"])
    return tags


def _named(schema: Any) -> Json:
    return {node["ref"]: node for node in _nodes(schema) if isinstance(node.get("ref"), str)}


def _visits(value: Any, ways: int) -> int:
    """About how many values pydantic would look at. It stops far past the most."""
    level, visits, weight = [value], 0, 1
    while ways > 1 and level and visits <= _MOST_VISITS * _MOST_VISITS:
        objects = [item for item in level if type(item) is dict]
        arrays = [item for item in level if type(item) is list]
        if arrays:
            visits += weight * sum(map(len, arrays))
            level = objects + [item for array in arrays for item in array]
            continue
        weight *= ways
        visits += weight * sum(map(len, objects))
        level = [item for each in objects for item in each.values()]
    return visits


def _nodes(schema: Any) -> Iterator[Json]:
    if isinstance(schema, dict):
        is_node = isinstance(schema.get("type"), str)
        if is_node:
            yield schema
        for key, child in schema.items():
            if not (is_node and key in _NOT_SCHEMAS):
                yield from _nodes(child)
    elif isinstance(schema, list | tuple):
        for child in schema:
            yield from _nodes(child)


def _fields(choice: Any, named: Json, through: tuple[str, ...]) -> Json:
    """A record's fields by name, through references and validators. Empty for anything else."""
    node = choice[0] if isinstance(choice, tuple) else choice
    while node and node["type"] in through:
        node = named[node["schema_ref"]] if "schema_ref" in node else node.get("schema")
    fields = node.get("fields", {}) if node else {}
    return fields if isinstance(fields, dict) else {field["name"]: field for field in fields}


def _ways_down(schema: Any, named: Json) -> int:
    """The most members of one union that go on to other models through a field of one name."""
    counts = [
        count
        for union in _nodes(schema)
        if union["type"] == "union"
        for count in Counter(
            name
            for choice in union["choices"]
            for name, field in _fields(choice, named, _AROUND_FIELDS + _VALIDATORS_FIRST).items()
            if _leads_to(field, union, named)
        ).values()
    ]
    return max(counts, default=1)


def _leads_to(field: Json, union: Json, named: Json) -> bool:
    """Whether a field can hold one of the union's own members."""
    wanted = {node.get("schema_ref") or node.get("ref") for node in _nodes(union["choices"])}
    pending, seen = [field], set[str]()
    while pending:
        found = {node["schema_ref"] for node in _nodes(pending.pop()) if "schema_ref" in node}
        pending += [named[name] for name in found - seen]
        seen |= found
    return bool(seen & wanted)
