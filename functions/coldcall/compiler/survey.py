"""Asks a mounted server which revision it speaks, and for all that it has."""

import logging
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, NamedTuple, cast

from coldcall.api.context import Context
from coldcall.api.declarations import Declaration
from coldcall.clock.timeouts import within
from coldcall.codec import Json
from coldcall.compiler.problems import Unusable
from coldcall.executors.mounted import hosts
from coldcall.executors.mounted.child import Child
from coldcall.executors.mounted.dialogue import Dialogue, Host, Listener, ServerFailed, dialogue
from coldcall.manifest.entries import Kind
from coldcall.protocol import revisions
from coldcall.protocol.errors import METHOD_NOT_FOUND, ProtocolError
from coldcall.protocol.request import Caller
from coldcall.secrets import EnvironmentSecrets, MissingSecret

SECONDS = 60

_LEAST_PROBE_SECONDS = 3
_SIGNS_OF_SDK_1 = ("'Server' object has no attribute 'list_", "named 'mcp.server.fastmcp'")
_LISTS: dict[Kind, tuple[str, str]] = {
    "tools": ("tools", "tools/list"),
    "prompts": ("prompts", "prompts/list"),
    "resources": ("resources", "resources/list"),
    "resourceTemplates": ("resources", "resources/templates/list"),
}


class Survey(NamedTuple):
    revision: str
    capabilities: Json
    definitions: dict[Kind, list[Json]]
    session_revision: str | None
    """The one in which it can wait for an answer in the middle of a call, if there is one."""


class _Builder:
    """Stands for a call's `Context`. A build has no caller, and reads secrets from variables."""

    caller = Caller()
    seconds_left = SECONDS

    def __init__(self) -> None:
        self._revealed: set[str] = set()

    def secret(self, name: str, *, fresh: bool = False) -> str:
        value = EnvironmentSecrets(os.environ).get(name, fresh)
        self._revealed |= {line.strip() for line in value.splitlines()} - {""}
        return value

    def redact(self, text: str) -> str:
        for line in sorted(self._revealed, key=len, reverse=True):
            text = text.replace(line, "[secret]")
        return text

    @property
    def _place(self) -> "_Builder":
        return self

    def accounts(self) -> "_Builder":
        return self

    def token(self, service: Any, ctx: object) -> str:
        return self.secret(f"{service.name}-token")

    def distrust(self, *arguments: object) -> None:
        pass


def survey(mount: Declaration, root: str) -> Survey:
    with tempfile.TemporaryFile("w+", errors="replace") as errors, redirect_stdout(sys.stderr):
        host, builder = None, _Builder()
        try:
            host = hosts.host_for(mount, root)
            if isinstance(host, Child):
                host.errors = errors
            within(SECONDS, host.prepare)
            return _in_its_best_era(host, cast(Context, builder))
        except Exception as error:
            errors.seek(0)
            raise Unusable(_explain(error, errors.read(), builder.redact)) from None
        finally:
            if isinstance(host, Child):
                host.stop()


def _in_its_best_era(host: Host, ctx: Context) -> Survey:
    """Any server answers `initialize`, if only to refuse. An older one may hang on the rest."""
    started = time.monotonic()
    try:
        older = within(SECONDS, lambda: _ask(host, ctx, revisions.LATEST_LEGACY))
    except (ProtocolError, ServerFailed) as refusal:
        with suppress(ProtocolError, ServerFailed, TimeoutError):
            return within(SECONDS, lambda: _ask(host, ctx, revisions.LATEST))
        raise refusal from None
    if isinstance(host, Child):
        host.stop()  # One connection speaks one era.
    patience = _LEAST_PROBE_SECONDS + 2 * (time.monotonic() - started)
    with suppress(ProtocolError, ServerFailed, TimeoutError), _quiet():
        newer = within(patience, lambda: _ask(host, ctx, revisions.LATEST))
        return newer._replace(session_revision=older.session_revision)
    return older


def _ask(host: Host, ctx: Context, revision: revisions.Revision) -> Survey:
    host.prepare()
    with dialogue(host, ctx, revision, Listener()) as talk:
        if not talk.greeting:
            talk.greet()
        if revision.modern and revision.name not in talk.greeting.get("supportedVersions", ()):
            raise ProtocolError(f"it does not speak {revision.name}")
        offered = talk.greeting.get("capabilities") or {}
        lists = {k: _all(talk, k) if needed in offered else [] for k, (needed, _) in _LISTS.items()}
        waits = talk.line.has_session and not revision.modern
        return Survey(talk.revision.name, offered, lists, talk.revision.name if waits else None)


def _all(talk: Dialogue, kind: Kind) -> list[Json]:
    found: list[Json] = []
    params: Json = {}
    while True:
        try:
            page = talk.request(_LISTS[kind][1], params)
        except ProtocolError as error:
            if error.code == METHOD_NOT_FOUND and not found:
                return []
            raise
        found += page.get(kind) or ()
        if not page.get("nextCursor"):
            return found
        params = {"cursor": page["nextCursor"]}


@contextmanager
def _quiet() -> Iterator[None]:
    """A server of the older era logs a page of complaints about a request of the newer."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(before)


def _explain(error: BaseException, printed: str, redact: Callable[[str], str]) -> str:
    if isinstance(error, MissingSecret):
        return f"the build asks the server what it has, and {error}."
    cause = str(error) if isinstance(error, ServerFailed | ProtocolError) else repr(error)
    if isinstance(error, TimeoutError):
        cause = f"it did not answer within {SECONDS} seconds"
    if error.__cause__:
        cause += f" with {error.__cause__!r}"
    cause, printed = redact(cause), redact(printed)
    last = "\n".join(f"    {line}" for line in printed.strip().splitlines()[-6:])
    said = f" It printed:\n{last}" if last else ""
    if any(sign in cause + last for sign in _SIGNS_OF_SDK_1):
        said += '\n  It seems to be written for SDK 1. Add "mcp<2" to the project\'s dependencies.'
    return f"the server could not be asked what it has: {cause.rstrip('.')}.{said}"
