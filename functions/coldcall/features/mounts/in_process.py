"""A server object of the official SDK, 1.x or 2.x, or of FastMCP, run in this process.

It has an event loop of its own, which turns only while a call waits for it. Each call has a session
of its own, over streams in memory. The lifespan lasts as it would if the server ran alone: for the
process or, in SDK 1, for one user.
"""

import asyncio
import contextvars
import copy
import sys
import threading
from contextlib import AsyncExitStack, nullcontext, suppress
from typing import Any

import anyio
import anyio.to_thread
from mcp import types
from mcp.server.auth.middleware.auth_context import auth_context_var
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.shared.message import SessionMessage

from coldcall.core.api.context import Context
from coldcall.core.clock.deadline import Stopped
from coldcall.core.codec import Json
from coldcall.core.protocol.request import Caller
from coldcall.core.protocol.revisions import Revision
from coldcall.features.mounts.client import Line, ServerFailed

_ENDING_SECONDS = 0.4
"""Twice over, this fits into the time that a stopped call has for cleaning up."""

_parse: Any = getattr(types, "jsonrpc_message_adapter", None)
_IS_SDK_1 = _parse is None
_parse = _parse.validate_python if _parse else types.JSONRPCMessage.model_validate  # type: ignore[attr-defined]
_hosts: dict[int, "InProcess"] = {}


def host_for(server: Any) -> "InProcess":
    """One for each server object, however often it is mounted."""
    if id(server) not in _hosts:
        _hosts[id(server)] = InProcess(server)
        # Python waits for threads before `atexit`, and ours ends only at `stop`.
        threading.Thread(target=_stop_at_exit, args=[_hosts[id(server)]], daemon=True).start()
    return _hosts[id(server)]


def _stop_at_exit(host: "InProcess") -> None:
    threading.main_thread().join()
    host.stop()


class InProcess:
    _life: asyncio.Task[None] | None = None
    _user: object = None

    def __init__(self, server: Any) -> None:
        self._server = server
        low = getattr(server, "_lowlevel_server", None) or getattr(server, "_mcp_server", server)
        if not hasattr(low, "create_initialization_options"):
            raise ServerFailed(f"a {type(server).__name__} is not a server of the SDK or FastMCP")
        self._low = low
        self._is_personal = _IS_SDK_1 and not hasattr(server, "_lifespan_manager")
        # It outlasts a restart, since the server's locks and clients stay bound to it.
        self.loop = asyncio.new_event_loop()

    def prepare(self) -> None:
        if self._life and not self._life.done():
            return
        self.stop()
        has_thread, started = self.loop.create_future(), self.loop.create_future()
        self._keeper = self.loop.create_task(_keep_thread(has_thread))
        self._ending = asyncio.Event()
        self._life = self.loop.create_task(self._live(started))
        try:
            self.run_until(has_thread, self._keeper)
            self.run_until(started, self._life)
        except BaseException:
            self.stop()
            raise

    def hand_to(self, user: object) -> None:
        if self._is_personal and self._life and self._user not in (None, user):
            self._ending.set()
            with suppress(Exception):  # It is the last user's, and must not fail this one's call.
                self.run_until(self._life, self._life)
            self.prepare()
        self._user = user

    def open(self, ctx: Context, revision: Revision) -> Line:
        variables = contextvars.copy_context()
        for variable, value in [*self._variables, (auth_context_var, _user(ctx.caller))]:
            variables.run(variable.set, value)
        return _Session(self, variables, revision)

    def stop(self) -> None:
        self._life = self._user = None
        self.end(*asyncio.all_tasks(self.loop))

    def run_until(self, wanted: asyncio.Future[Any], server: asyncio.Task[None]) -> Any:
        def wake(_: object) -> None:
            self.loop.stop()

        wanted.add_done_callback(wake)
        server.add_done_callback(wake)
        while not (wanted.done() or server.done()):
            try:
                self.loop.run_forever()
            except Stopped:
                raise
            except SystemExit:
                pass  # asyncio lets it out of any task. If that was this call's, `server` ends.
        server.remove_done_callback(wake)
        if not wanted.done():
            raise ServerFailed("it ended") from (None if server.cancelled() else server.exception())
        return wanted.result()

    def end(self, *tasks: asyncio.Task[Any]) -> bool:
        """Whether they ended in time."""
        running = [task for task in tasks if task.cancel()]
        if not running:
            return True
        timer = self.loop.call_later(_ENDING_SECONDS, (late := self.loop.create_future()).cancel)
        for task in running:
            with suppress(ServerFailed, asyncio.CancelledError, Stopped):
                self.run_until(late, task)
        timer.cancel()
        return all(task.done() for task in running)

    async def _live(self, started: asyncio.Future[None]) -> None:
        before = contextvars.copy_context()
        async with AsyncExitStack() as stack:
            if hasattr(self._server, "_lifespan_manager"):  # FastMCP's, around the SDK's.
                await stack.enter_async_context(self._server._lifespan_manager())
            state = await stack.enter_async_context(self._low.lifespan(self._low))
            # `run` would enter the lifespan for every session.
            self.sessions = copy.copy(self._low)
            self.sessions.lifespan = lambda server: nullcontext(state)
            self.options = self._low.create_initialization_options()
            now = contextvars.copy_context().items()
            self._variables = [
                (var, value) for var, value in now if before.get(var, now) is not value
            ]
            started.set_result(None)
            await self._ending.wait()


class _Session:
    has_session = True

    def __init__(self, host: InProcess, variables: contextvars.Context, revision: Revision) -> None:
        self.is_new = not revision.modern
        self._host = host
        self._inbox, theirs = anyio.create_memory_object_stream[Any](float("inf"))
        self._outbox = _Outbox(host.loop)
        run = host.sessions.run(theirs, self._outbox, host.options)
        self._task = host.loop.create_task(run, context=variables)

    def send(self, message: Json, revision: Revision, entry: object) -> None:
        self._inbox.send_nowait(SessionMessage(_parse(message)))

    def receive(self) -> Any:
        while not self._outbox.messages:
            self._host.run_until(self._outbox.arrival(), self._task)
        message = self._outbox.messages.pop(0).message
        return message.model_dump(mode="json", by_alias=True, exclude_none=True)

    def close(self, healthy: bool) -> None:
        self._inbox.close()
        if not (self._host.end(self._task) and healthy):
            self._host.stop()


class _Outbox:
    """The server's stream to write to. A list is enough, since the loop stops when it is read."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.messages: list[Any] = []
        self._loop, self._arrival = loop, loop.create_future()

    def arrival(self) -> asyncio.Future[None]:
        if self._arrival.done():
            self._arrival = self._loop.create_future()
        return self._arrival

    async def send(self, message: Any) -> None:
        self.messages.append(message)
        if not self._arrival.done():
            self._arrival.set_result(None)

    async def aclose(self) -> None:
        pass

    async def __aenter__(self) -> "_Outbox":
        return self

    async def __aexit__(self, *exception: object) -> None:
        pass


async def _keep_thread(ready: asyncio.Future[None]) -> None:
    """anyio ends a worker with the task that began it, so each sync call would start a thread.

    This is not the lifespan's task, since one that is slow to end would keep Python from exiting.
    """
    await anyio.to_thread.run_sync(int)
    ready.set_result(None)
    await asyncio.Event().wait()


def _user(caller: Caller) -> Any:
    """The SDK's own way for a server to learn who is calling. The token stays with us."""
    if caller.subject is None:
        return None
    known = {"subject": caller.subject, "claims": {"sub": caller.subject, **caller.claims}}
    client, scopes = caller.client_id or "", sorted(caller.scopes)
    # FastMCP 2 and 3 drop the subject from a token that is not of their own subclass.
    kind: Any = getattr(sys.modules.get("fastmcp.server.auth.auth"), "AccessToken", AccessToken)
    return AuthenticatedUser(kind(token="", client_id=client, scopes=scopes, **known))
