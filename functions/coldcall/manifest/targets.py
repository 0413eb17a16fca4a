"""What runs when an entry is called.

Each kind of target has a tag in `TARGETS`. The module of that name in `compiler/targets/` makes it,
and the one in `executors/` runs it.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from coldcall.codec import Json

Engine = Literal["fast", "full", "written", "unchecked"]
"""The first two check a schema that was derived from types, and `written` any other."""


class Check(NamedTuple):
    """How the arguments, or the result, are validated. Every target has one for each."""

    engine: Engine = "written"
    schema: Json | None = None
    """Only if the definition does not publish it exactly."""
    closed: bool = False
    """In place of `schema`, where the published one lacks only `additionalProperties: false`."""


class Declared(NamedTuple):
    """Where in the project a declaration is found again."""

    module: str
    role: str
    key: str


class Binding(NamedTuple):
    """What it takes to turn valid arguments into a function's keywords."""

    accepted: Sequence[str] | None = None
    """None if all that the schema allows are passed on."""
    converted: Sequence[str] = ()
    """Those whose types are not JSON's own."""
    nullable: Mapping[str, bool] = {}
    """Those that can be None, and whether each has a default."""
    copied: Mapping[str, bool] = {}
    """Those with a mutable default, and whether a value that is sent can hold one too."""
    fixed: Sequence[str] = ()
    """Those that `partial` has given."""
    aliases: Mapping[str, Sequence[str]] = {}
    """Those with other names, of which the first is the published one."""


class FunctionTarget(NamedTuple):
    declared: Declared
    input: Check = Check()
    output: Check = Check()
    binding: Binding = Binding()
    context: str | None = None
    """The parameter that receives the `Context`."""
    choices: Mapping[str, Sequence[str]] = {}
    """The completions of the parameters that have a fixed set of values."""
    completers: Mapping[str, Sequence[str]] = {}
    """The parameters that have a completion function, and the keywords that it takes."""
    filtered: bool = False
    """Whether the result loses the fields that the return type does not declare."""


class Upstream(NamedTuple):
    """An HTTP service: the options of `openapi()` that say where it is, and how to sign in."""

    base_url: str | None = None
    base_url_env: str | None = None
    headers: Mapping[str, str] = {}
    subject_header: str | None = None
    bearer_secret: str | None = None
    api_key: Mapping[str, str] | None = None
    oauth: Mapping[str, str] | None = None
    sigv4: str | None = None
    connection: Any = None
    """Only ever from the module, and so never in a manifest."""
    allow_http: bool = False
    timeout_seconds: float = 900
    max_reply_bytes: int = 2_000_000

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Upstream":
        return cls(**{name: options[name] for name in cls._fields if options.get(name)})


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
    rivals: Sequence[str] = ()
    """The document's other paths that a greedy variable could reach."""
    json_patch: Json | None = None
    """The input schema for a JSON Patch, where that is accepted beside a merge patch."""

    def under_own_names(self, published: Json) -> Json:
        """The same items, with each alias replaced by the document's name."""
        own = {alias: name for name, (alias, *_) in self.aliases.items()}
        return {own.get(name, name): item for name, item in published.items()}


class RouteTarget(NamedTuple):
    route: Route
    upstream: Upstream | None = None
    declared: Declared | None = None
    """In place of `upstream`, where the module computes that, as from its environment."""
    input: Check = Check()
    output: Check = Check()


class MountTarget(NamedTuple):
    declared: Declared
    name: str
    """The server's own for it."""
    revision: str
    program: str | None = None
    """What the artifact must hold, for a server that is a command."""
    withheld: Sequence[str] = ()
    """For a template: the server's URIs and templates that it must not be a way to."""
    rivals: Sequence[str] = ()
    """For a template: the published ones that the server may answer with instead."""
    completes: bool = False
    input: Check = Check("unchecked")
    output: Check = Check("unchecked")


class PollingTarget(NamedTuple):
    """The tool by which a client without the tasks extension waits for a task."""

    input: Check = Check("fast")
    output: Check = Check()


class SearchTarget(NamedTuple):
    input: Check = Check("fast")
    output: Check = Check()


class ForwardingTarget(NamedTuple):
    """A tool that stands for whichever one its arguments name."""

    read_only: bool = False
    input: Check = Check("fast")
    output: Check = Check()


Target = (
    FunctionTarget | RouteTarget | MountTarget | PollingTarget | SearchTarget | ForwardingTarget
)

TARGETS: dict[str, type[Target]] = {
    "function": FunctionTarget,
    "route": RouteTarget,
    "mount": MountTarget,
    "polling": PollingTarget,
    "search": SearchTarget,
    "forwarding": ForwardingTarget,
}
TAGS = {kind: tag for tag, kind in TARGETS.items()}
