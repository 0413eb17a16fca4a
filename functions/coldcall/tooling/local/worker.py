"""The inside of a worker process: one request at a time, on the main thread, as in Lambda."""

import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from coldcall.core import codec
from coldcall.core.auth.gate import FixedGate
from coldcall.core.clock import deadline
from coldcall.core.codec import Json
from coldcall.core.environment import Environment
from coldcall.core.manifest.document import Manifest
from coldcall.core.manifest.wiring import PAGES
from coldcall.core.protocol import messages
from coldcall.core.protocol.catalog import Denied
from coldcall.core.protocol.errors import InternalError, ProtocolError
from coldcall.core.protocol.exchange import Exchange
from coldcall.core.protocol.request import Caller, Channel, Request
from coldcall.tooling.local import debugger, setup
from coldcall.tooling.local.events import LambdaContext
from coldcall.tooling.local.logs import ReadableLog
from coldcall.tooling.local.sqlite import FOLDER, LocalStore

_UNWIND_SECONDS = 1


class _Connected(Channel):
    """Relays notifications to the parent as they happen, and hears of a cancellation by signal."""

    holds_connection = True

    def __init__(self, parent: Connection) -> None:
        self._parent = parent
        self._lock = threading.Lock()
        self._cancelled = False
        self.open = True

    def begin(self, request: Request) -> None:
        self._request = request
        signal.signal(signal.SIGUSR1, self._cancel)
        self._parent.send(("message", None))

    def notify(self, method: str, params: Json) -> None:
        notification = messages.notification(method, params)
        codec.dumps(notification)  # What cannot be encoded must fail here, and not in the parent.
        with self._lock:
            if self.open:
                self._parent.send(("message", notification))

    def cancelled(self) -> bool:
        return self._cancelled

    def _cancel(self, signum: int, frame: object) -> None:
        """A function that watches `ctx.cancelled` has a moment to stop. Then its deadline falls."""
        self._cancelled = True
        deadline.shorten(_UNWIND_SECONDS)
        # For the steps that have not begun, and so have no deadline in force yet.
        self._request.deadline = min(self._request.deadline, time.monotonic() + _UNWIND_SECONDS)


class Jobs:
    """The parent process names one of these methods, and gets what it returns."""

    def __init__(self, parent: Connection) -> None:
        self._parent = parent
        self.spoiled = False
        """Whether a call has left this process unfit for the next caller."""

    def compile(self, root: Path, variables: dict[str, str]) -> Any:
        # Only the process that compiles pays for the build's imports.
        from coldcall.compiler.compilation import compile_project
        from coldcall.compiler.problems import BuildError
        from coldcall.tooling.build import virtualenv

        os.environ.update(variables | dict(os.environ))
        try:
            virtualenv.refresh(root)
            return compile_project(root)
        except BuildError as error:
            return error

    def load(
        self,
        root: str,
        manifest: Manifest,
        environ: dict[str, str],
        identity: setup.Identity | None,
        folder: Path | None = None,
    ) -> None:
        os.environ.update(environ)
        caller = identity.caller(manifest) if identity else None
        self._caller = caller or Caller()
        store = LocalStore(folder or Path(root, FOLDER))
        takes_files = any(entry.traits.files for entry in manifest.entries("tools"))
        self._pages = Environment(os.environ).origin + PAGES if takes_files else None
        gate = FixedGate(caller) if caller else None
        self._application = setup.application(root, manifest, os.environ, gate, store, store)

    def invoke(self, event: Json, seconds: float) -> Json:
        reply = self._application.handle(event, LambdaContext(seconds))
        self.spoiled = self._application.spoiled
        return reply

    def respond(self, message: messages.JsonRpcMessage, client: messages.ClientProfile) -> bytes:
        """Answer a message that came over a connection."""
        application, channel = self._application, _Connected(self._parent)
        exchange = Exchange(os.urandom(16).hex(), application.server.settings.timeout_seconds)
        channel.pages = self._pages
        request = exchange.open(message, client, self._caller, channel)
        channel.begin(request)
        try:
            body, exchange.outcome = application.server.respond(request)
        except Exception as error:
            if isinstance(error, Denied):
                error = ProtocolError(f"The local caller is refused: {error}.")
            elif not isinstance(error, ProtocolError):
                application.telemetry.report(exchange.id)
                error = InternalError(exchange.id)
            body, exchange.outcome = codec.dumps(messages.failure(message.id, error)), error.outcome
        channel.open = False
        application.audit(exchange)
        self.spoiled = application.spoiled
        return body


def main() -> None:
    # Bytecode is checked by size and whole seconds, which can miss a quick edit.
    sys.dont_write_bytecode = True
    sys.stdout = ReadableLog(audits=True)
    parent = Connection(int(sys.argv[1]))
    jobs = Jobs(parent)
    listening = threading.Lock()  # A thread that a tool left running must not take the next job.

    def await_turn() -> None:
        with listening:
            parent.send(("breakpoint", None))
            parent.recv()

    debugger.install(os.fdopen(int(sys.argv[2])) if sys.argv[2:] else None, await_turn)
    try:
        name, arguments = parent.recv()
        while True:
            outcome = getattr(jobs, name)(*arguments)
            with listening:
                parent.send(("last" if jobs.spoiled else "done", outcome))
                name, arguments = parent.recv()
    except (EOFError, ConnectionError):
        os._exit(0)  # A thread that a tool left running must not keep the process alive.


if __name__ == "__main__":
    main()
