"""One request, as every layer inside the transport sees it."""

from collections.abc import Iterable, Mapping, Set
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from coldcall.core.codec import Json
from coldcall.core.manifest.entries import Entry
from coldcall.core.protocol.errors import InvalidParams
from coldcall.core.protocol.messages import ClientProfile, JsonRpcMessage

T = TypeVar("T")

_NOUNS: dict[type, str] = {str: "a string", dict: "an object"}


class Caller(NamedTuple):
    """Who is asking. `subject` is None for a caller who has not signed in."""

    subject: str | None = None
    client_id: str | None = None
    scopes: Set[str] = frozenset()
    groups: Set[str] = frozenset()
    claims: Mapping[str, Any] = MappingProxyType({})

    @property
    def email(self) -> str | None:
        """The address, only if the token says that its issuer has verified it."""
        address, verified = self.claims.get("email"), self.claims.get("email_verified")
        if isinstance(address, str) and (verified is True or verified == "true"):
            return address or None
        return None

    def replace(
        self,
        *,
        scopes: Iterable[str] | None = None,
        groups: Iterable[str] | None = None,
        claims: Mapping[str, Any] | None = None,
    ) -> "Caller":
        """The same user, with other rights or claims."""
        if isinstance(scopes, str) or isinstance(groups, str):
            raise TypeError('Give a caller\'s scopes and groups as lists, as in groups=["staff"]')
        return self._replace(
            scopes=frozenset(self.scopes if scopes is None else scopes),
            groups=frozenset(self.groups if groups is None else groups),
            claims=MappingProxyType(dict(self.claims if claims is None else claims)),
        )

    @property
    def identity(self) -> list[str | None]:
        """What sealed state and tasks are bound to. It outlasts a refresh of the token."""
        return [self.claims.get("iss"), self.subject, self.client_id]


def tenancy(claims: Mapping[str, Any], names: Iterable[str]) -> Json:
    """The `identity_claims`, which tell apart users who have one subject."""
    return {name: _in_order(claim(claims, name)) for name in sorted(names)}


def claim(claims: Mapping[str, Any], name: str) -> Any:
    """A name that is not a claim is a path, as in realm_access.roles."""
    value: Any = claims
    for step in [name] if name in claims else name.split("."):
        value = value.get(step) if isinstance(value, Mapping) else None
    return value


def _in_order(value: Any) -> Any:
    return sorted(value, key=repr) if isinstance(value, list) else value


class Channel:
    """What a transport can do besides reply. This one can do nothing."""

    holds_connection = False
    address = ""
    headers: Mapping[str, str] = MappingProxyType({})
    task: str | None = None
    """In the worker, the task that is being run."""
    pages: str | None = None
    """What every link to the page starts with, if links can be given out."""

    def notify(self, method: str, params: Json) -> None:
        """Send a notification about the request, if there is a way to."""

    def inspect(self, entry: Entry, arguments: Json) -> None:
        """Look at the decoded arguments of a call, and raise to refuse it."""

    def cancelled(self) -> bool:
        return False

    def check_standing(self) -> None:
        """Raise if nothing more may be stored for the caller, who has been erased meanwhile."""


class Request:
    __slots__ = (
        "caller",
        "cause",
        "channel",
        "client",
        "cutoff",
        "deadline",
        "entry",
        "fields",
        "has_acted",
        "id",
        "invalid",
        "message",
        "metrics",
        "personal",
        "reply_bytes",
        "started_task",
    )

    def __init__(
        self,
        message: JsonRpcMessage,
        client: ClientProfile,
        caller: Caller,
        channel: Channel,
        id: str,
        deadline: float,
        cutoff: float,
    ) -> None:
        self.message = message
        self.client = client
        self.caller = caller
        self.channel = channel
        self.id = id
        """The id in the operator's log, not the JSON-RPC id."""
        self.deadline = deadline
        """On the monotonic clock."""
        self.cutoff = cutoff
        """When even cleaning up must have ended, for there to be a reply."""
        self.has_acted = False
        """Whether its target has begun to run, after which no reply may invite a repeat."""
        self.personal = False
        """Whether its answer depends on more than the entry's own rules, and is not for a cache."""
        self.entry: Entry | None = None
        """What the request turned out to name, once that is known to exist."""
        self.cause: str | None = None
        """Why a call failed, where that was not a `ToolError` of its own."""
        self.invalid: list[str] | None = None
        """The declared parameters that were at fault."""
        self.reply_bytes: int | None = None
        self.started_task: str | None = None
        self.fields: Json = {}
        self.metrics: dict[str, tuple[str, list[float]]] = {}
        """What the function has added to the audit record. A metric is its unit and its values."""

    @property
    def trace(self) -> dict[str, str]:
        """The caller's W3C trace context, from the message or else from its headers."""
        source = self.message.meta if "traceparent" in self.message.meta else self.channel.headers
        found = {name: source.get(name) for name in ("traceparent", "tracestate")}
        return {name: text[:512] for name, text in found.items() if isinstance(text, str)}

    def required(self, name: str, kind: type[T]) -> T:
        return member(self.message.params, name, kind)

    def optional(self, name: str, kind: type[T]) -> T:
        """A parameter, or its type's empty value when it is absent or null."""
        params = self.message.params
        return kind() if params.get(name) is None else member(params, name, kind)


def member(params: Json, name: str, kind: type[T]) -> T:
    value = params.get(name)
    if not isinstance(value, kind):
        raise InvalidParams(f'"{name}" must be {_NOUNS[kind]}.')
    return value
