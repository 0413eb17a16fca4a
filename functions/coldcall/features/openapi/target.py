"""One operation of a document, as a request is made from it."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from coldcall.core.codec import Json
from coldcall.core.manifest.targets import Check, Declared


class Style(NamedTuple):
    """How a parameter is written, in OpenAPI's words."""

    style: str = "form"
    explode: bool = True
    argument: str = ""
    """For a path variable, the argument that fills it."""
    keys: Sequence[str] | None = None
    """For an exploded object, the properties that may become parameters."""
    slashes: bool = False
    """For a path variable that is not greedy, whether it may hold a slash, which is encoded."""


class Body(NamedTuple):
    type: str
    required: bool = False
    spread: bool = False
    """Whether its properties are arguments themselves, and not under `body`."""
    styles: Mapping[str, Style] = {}
    encoding: Literal["text", "base64"] | None = None
    """How the model gives a body that is neither JSON nor a form."""
    files: Sequence[str] = ()
    """The fields of a multipart body that the model gives in base64."""
    part_types: Mapping[str, str] = {}
    withheld: Sequence[str] = ()
    """The fields of a form that are not the model's to give."""


class Route(NamedTuple):
    method: str
    path: str
    accept: str = "application/json"
    server: str | None = None
    """The document's own base URL."""
    variables: Mapping[str, Style] = {}
    query: Mapping[str, Style] = {}
    has_query: bool = False
    fixed: Json = {}
    """Query values that the model neither sees nor changes."""
    withheld: Sequence[str] = ()
    """Other query parameters that are not the model's to give."""
    body: Body | None = None
    outputs: Json | None = None
    """A tree of the only properties that the model sees."""
    promises_body: bool = False
    outline: Literal["object", "array", "any"] | None = None
    """What the output schema describes, if it only names properties and so binds no reply."""
    reply_headers: Sequence[str] = ()
    headers: Mapping[str, Style] = {}
    """Those that the model may give."""
    usual_headers: Json = {}
    """Required ones whose value the document gives."""
    aliases: Mapping[str, Sequence[str]] = {}
    """As in `Binding`, for the arguments whose own names a model's API would refuse."""
    shadowed: Sequence[str] = ()
    """The document's other paths that a greedy variable could reach."""
    json_patch: Json | None = None
    """The input schema for a JSON Patch, where that is accepted beside a merge patch."""

    def under_own_names(self, published: Json) -> Json:
        """The same items, with each alias replaced by the document's name."""
        own = {alias: name for name, (alias, *_) in self.aliases.items()}
        return {own.get(name, name): item for name, item in published.items()}


class RouteTarget(NamedTuple):
    route: Route
    declared: Declared
    """The `openapi()` call, whose options may be computed where the function runs."""
    input: Check = Check()
    output: Check = Check()


TARGET = RouteTarget
