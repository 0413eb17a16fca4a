"""Type annotations, restated in terms that msgspec understands.

msgspec turns types into schemas and JSON into types. Three things are beyond it, and are marked
here as custom types or restated as its own `Meta`: unions whose members look alike in JSON,
whatever belongs to pydantic, and constraints in other vocabularies.

Loaded by the build, and at run time only for a function that takes more than JSON's own types.
"""

import dataclasses
import datetime
import enum
import os
import types
import typing
import warnings
from collections.abc import Iterable, Mapping, MutableMapping, MutableSet, Set
from decimal import Decimal
from typing import (
    Annotated,
    Any,
    ClassVar,
    Literal,
    TypeVar,
    Union,
    get_args,
    get_origin,
)

import msgspec

from coldcall.core.schema import patterns
from coldcall.core.schema.converting import Address, Guarded, Keyed, Matching, Members
from coldcall.core.schema.encoding import plain
from coldcall.core.schema.header import Header
from coldcall.core.schema.models import Pydantic
from coldcall.core.schema.unions import Choice

_CONSTRAINTS = ("ge", "gt", "le", "lt", "multiple_of", "min_length", "max_length", "pattern", "tz")
_NUMBER_KEYWORDS = {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "multiple_of": "multipleOf",
}
_FORMATS = {datetime.datetime: "date-time", datetime.time: "time"}
_UNIONS = (Union, types.UnionType)
_SETS = {set: set, MutableSet: set, Set: set, frozenset: frozenset}


class Adapter:
    """Restates annotations, and keeps the custom types that it made."""

    def __init__(self, purpose: Literal["convert", "input", "output"]) -> None:
        self._purpose = purpose
        self.customs: list[type[Choice] | type[Pydantic]] = []
        self._twins: dict[Any, type] = {}
        self._variables: dict[Any, Any] = {}

    def adapt(self, annotation: Any) -> Any:
        origin, arguments = get_origin(annotation), get_args(annotation)
        # In a result pydantic encodes its models, but not a plain value that has a `Field`.
        if is_pydantic(annotation) and not (origin is Annotated and self._purpose == "output"):
            import pydantic

            with warnings.catch_warnings():  # A parameter's alias is applied by `Binder`.
                warnings.filterwarnings("ignore", "The '(validation_|serialization_)?alias' attr")
                adapter = pydantic.TypeAdapter(annotation)
            return self._custom(Pydantic, annotation=annotation, adapter=adapter)
        if origin is Annotated:
            return self._annotated(self.adapt(arguments[0]), arguments[1:])
        if origin in _UNIONS:
            return self._union([self.adapt(member) for member in arguments])
        if self._purpose == "output":
            from coldcall.core.schema import libraries  # Converting arguments has no use for it.

            if published := libraries.json_type(annotation):
                return self.adapt(published)
        if origin is None:
            return self._named(annotation)
        if origin in (Literal, ClassVar):
            return annotation
        adapted = tuple(map(self.adapt, arguments))
        if isinstance(origin, type) and _is_record(origin):
            return self._record(origin, adapted)
        if self._purpose != "convert" and arguments[:1] == (int,) and origin in (dict, Mapping):
            return _noted(origin[adapted], {"propertyNames": {"pattern": patterns.INTEGER}})
        if self._purpose == "convert" and adapted and adapted[0] is not str:
            if origin in _SETS:
                return self._custom(Members, inner=list[adapted], make=_SETS[origin])  # type: ignore[valid-type]
            if origin in (dict, Mapping, MutableMapping):
                return self._custom(Keyed, inner=origin[adapted], keys=adapted[0])
        if adapted == arguments:
            return annotation
        return origin[adapted if len(adapted) > 1 else adapted[0]]

    def _named(self, annotation: Any) -> Any:
        if isinstance(annotation, TypeVar):
            return self._variables.get(annotation, annotation)
        if type(annotation).__name__ == "TypeAliasType":
            return self.adapt(annotation.__value__)
        if not isinstance(annotation, type) or annotation is object:
            return Any if annotation is object else annotation
        if self._purpose != "convert" and annotation in _FORMATS:
            return _noted(annotation, {"format": _FORMATS[annotation]})
        if annotation.__module__ == "ipaddress":
            if self._purpose == "convert":
                return self._custom(Address, make=annotation)
            return _noted(str, {"format": annotation.__name__.lower().removesuffix("address")})
        if self._purpose == "output" and issubclass(annotation, os.PathLike):
            return str
        if self._purpose == "input" and issubclass(annotation, msgspec.Struct | tuple):
            _refuse_foreign(typing.get_type_hints(annotation, include_extras=True).values())
        return self._record(annotation, ()) if _is_record(annotation) else annotation

    def _union(self, members: list[Any]) -> Any:
        if _distinct(members):
            return any_of(members)
        same = (c for c in self.customs if issubclass(c, Choice) and c.members == members)
        return next(same, None) or self._custom(Choice, members=members)

    def _annotated(self, base: Any, extras: tuple[Any, ...]) -> Any:
        limits: dict[str, Any] = {}
        keywords: dict[str, Any] = {}
        for extra in extras:
            if isinstance(extra, str):
                keywords["description"] = extra
            elif isinstance(extra, Header):
                keywords["x-mcp-header"] = extra.name
            else:
                stated = _attributes(extra, _CONSTRAINTS)
                if not stated and self._purpose == "input":
                    _refuse_foreign([extra])
                limits |= stated
                keywords |= _attributes(extra, ("title", "description", "examples"))
                keywords |= getattr(extra, "extra_json_schema", None) or {}
        if limits:
            members = get_args(base) if get_origin(base) in _UNIONS else (base,)
            base = any_of(self._limited(member, limits) for member in members)
        return _noted(base, keywords) if keywords else base

    def _limited(self, member: Any, limits: dict[str, Any]) -> Any:
        if member is type(None):
            return member
        if get_origin(member) is Annotated and _is_guarded(get_args(member)[0]):
            member = get_args(member)[0]
        if isinstance(member, type) and issubclass(member, Choice):
            return self._custom(Choice, members=[self._limited(m, limits) for m in member.members])
        if _is_guarded(member):
            return self._custom(member, inner=self._limited(member.inner, limits))
        if member is Decimal:  # msgspec has no bounds for it, so the schema alone holds them.
            bounds = {_NUMBER_KEYWORDS.get(name, name): plain(limits[name]) for name in limits}
            return _noted(member, bounds)
        is_naive = limits.get("tz") is False and _outline(member) is datetime.datetime
        if is_naive and self._purpose == "input":
            return _noted(str, {"pattern": patterns.LOCAL_TIME})
        pattern = limits.get("pattern")
        if member is str and isinstance(pattern, str) and (matches := patterns.matcher(pattern)):
            # msgspec would read the pattern as Python does.
            text = Annotated[str, msgspec.Meta(**limits | {"pattern": None})]
            if self._purpose != "convert":
                return _noted(text, {"pattern": pattern})
            return self._custom(Matching, inner=text, pattern=pattern, matches=matches)
        return Annotated[member, msgspec.Meta(**limits)]

    def _record(self, record: type, arguments: tuple[Any, ...]) -> type:
        """A record whose fields need restating gets a twin that has the restated fields."""
        if (record, arguments) not in self._twins:
            twin: Any = _twin(record)
            self._twins[record, arguments] = twin
            fields = typing.get_type_hints(record, include_extras=True)
            outer = self._variables
            self._variables = dict(
                zip(getattr(record, "__parameters__", ()), arguments, strict=False)
            )
            twin.__annotations__ = {name: self.adapt(field) for name, field in fields.items()}
            self._variables = outer

            declared = getattr(record, "__dataclass_fields__", {})
            given = {n: f for n, f in declared.items() if f.init or self._purpose == "output"}
            if given != declared:  # The rest are for the record itself to compute.
                twin.__dataclass_fields__ = given
            elif twin.__annotations__ == fields:
                self._twins[record, arguments] = record
        return self._twins[record, arguments]

    def _custom(self, base: Any, **attributes: Any) -> Any:
        self.customs.append(type(base)(f"{base.__name__}{len(self.customs)}", (base,), attributes))
        return self.customs[-1]


def _is_record(cls: type) -> bool:
    return dataclasses.is_dataclass(cls) or hasattr(cls, "__required_keys__")


def _twin(record: Any) -> type:
    """It only describes the record, and has no instances."""
    if not hasattr(record, "__required_keys__"):
        namespace = {"__doc__": record.__doc__, "__module__": record.__module__}
        return type(record.__name__, (record,), namespace | {"__declared__": record})
    twin: Any = typing.cast(Any, typing.TypedDict)(record.__name__, {})
    twin.__doc__, twin.__total__, twin.__declared__ = record.__doc__, record.__total__, dict
    twin.__required_keys__ = record.__required_keys__
    twin.__optional_keys__ = record.__optional_keys__
    return typing.cast(type, twin)


def any_of(members: Iterable[Any]) -> Any:
    return Union[tuple(members)]  # noqa: UP007 (the members are not known until now)


def _distinct(members: list[Any]) -> bool:
    """Ask msgspec, with outlines: it would cache the fields of a twin that is not finished."""
    outlines = [_outline(member) for member in members]
    if {float, Decimal} & set(outlines) and any(map(_lists_integers, outlines)):
        return False  # msgspec would hold every whole number to that list.
    try:
        msgspec.json.Decoder(any_of(outlines))
    except TypeError:
        return False
    return len(set(outlines)) == len(outlines)


def _lists_integers(member: Any) -> bool:
    if isinstance(member, type) and issubclass(member, enum.Enum):
        return any(type(choice.value) is int for choice in member)
    return any(type(choice) is int for choice in get_args(member))


def _outline(member: Any) -> Any:
    """What a union member looks like in JSON, without looking inside it."""
    if get_origin(member) is Annotated:
        return _outline(get_args(member)[0])
    outer = member if get_origin(member) in (None, Literal, *_UNIONS) else get_origin(member)
    return dict if isinstance(outer, type) and _is_record(outer) else outer


def _refuse_foreign(annotations: Iterable[Any]) -> None:
    for annotation in annotations:
        if type(annotation).__module__.startswith(("annotated_types", "pydantic.fields")):
            raise TypeError(
                f"{annotation!r} would not be enforced here, so write it as msgspec.Meta"
            )
        _refuse_foreign(get_args(annotation))


def _is_guarded(member: Any) -> bool:
    return isinstance(member, type) and issubclass(member, Guarded)


def _noted(annotation: Any, keywords: dict[str, Any]) -> Any:
    return Annotated[annotation, msgspec.Meta(extra_json_schema=keywords)]


def _attributes(source: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(source, name, None)) is not None}


def is_pydantic(annotation: Any) -> bool:
    parts = get_args(annotation)[1:] if get_origin(annotation) is Annotated else (annotation,)
    return any(
        hasattr(part, "__get_pydantic_core_schema__")
        or hasattr(part, "__pydantic_validator__")
        or type(part).__module__.startswith("pydantic.")
        for part in parts
        if get_origin(part) is None
    )
