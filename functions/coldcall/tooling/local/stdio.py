"""`coldcall stdio`: the pipes, threads and processes around a `Session`.

Every request is answered by the same server as over HTTP, in a worker process.
"""

import itertools
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from coldcall.core import codec
from coldcall.core.codec import Json
from coldcall.core.protocol import errors, messages
from coldcall.core.protocol.errors import ProtocolError
from coldcall.core.protocol.messages import ClientProfile, JsonRpcMessage
from coldcall.core.protocol.session import Flight, Session
from coldcall.core.protocol.subscriptions import Subscriptions
from coldcall.tooling.local.live import LiveProject
from coldcall.tooling.local.pool import GRACE_SECONDS, WorkerLost, WorkerProcess

_TICK_SECONDS = 0.25
_TICKS_PER_READ = 8


class StdioServer:
    def __init__(self, project: LiveProject, output: BinaryIO) -> None:
        self._project = project
        self._output = output
        self._output_lock = threading.Lock()
        self._subscriptions = Subscriptions(project.current().manifest, self._read_resource)
        self._session = Session(self._subscriptions)
        self._workers: dict[Flight, WorkerProcess] = {}
        # Guards the session and the workers. Never held while writing, which can block.
        self._state = threading.Condition()
        self._closed = self._unheard = False

    def serve(self, source: BinaryIO) -> None:
        threading.Thread(target=self._watch, daemon=True).start()
        limit = self._project.current().manifest.settings.max_request_bytes
        for line in _lines(source, limit):
            document = None
            try:
                if len(line) > limit:
                    raise errors.RequestTooLarge(limit)
                document = messages.parse(line)
                with self._state:
                    if flight := self._session.receive(document):
                        threading.Thread(target=self._answer, args=[flight], daemon=True).start()
                    else:
                        self._interrupt_cancelled()
                        self._state.notify_all()
            except ProtocolError as error:
                self._send(messages.failure(messages.read_id(document), error))
        self._drain()

    def _watch(self) -> None:
        for tick in itertools.count(1):
            time.sleep(_TICK_SECONDS)
            lists = self._subscriptions.list_changes(self._project.current().manifest)
            resources = () if tick % _TICKS_PER_READ else self._subscriptions.resource_changes()
            for notification in itertools.chain(lists, resources):
                self._send(notification)

    def _answer(self, flight: Flight) -> None:
        try:
            reply = self._reply(flight)
        except ProtocolError as error:
            reply = messages.failure(flight.id, error)
        except Exception:
            traceback.print_exc()
            reply = messages.failure(flight.id, errors.InternalError(str(flight.id)))
        with self._output_lock:
            with self._state:
                wanted = self._session.finish(flight)
                self._state.notify_all()
            if wanted:
                self._write(reply)

    def _reply(self, flight: Flight) -> Json:
        if self._subscriptions.handles(flight.message, flight.client):
            manifest = self._project.current().manifest
            return self._subscriptions.handle(flight.message, flight.client, manifest)
        while (asked := flight.questions(reply := self._run(flight))) is not None:
            flight.retry(reply, {key: self._ask(flight, asked[key]) for key in asked})
        return reply

    def _ask(self, flight: Flight, question: Json) -> Any:
        with self._state:
            request = self._session.ask(flight, question)
        if not self._closed and not flight.cancelled:
            self._send(request)
        with self._state:
            self._state.wait_for(lambda: flight.response or flight.cancelled or self._closed)
            return self._session.answer(flight, request)

    def _run(self, flight: Flight) -> Json:
        version = self._project.current()
        seconds = version.manifest.settings.timeout_seconds + GRACE_SECONDS
        try:
            with version.pool.worker() as worker:
                if flight.cancelled or self._unheard:  # The wait for a worker can be long.
                    raise ProtocolError("The client no longer waits for this request.")

                def relay(notification: Json | None) -> None:
                    if notification is None:  # The worker has begun, and can take a signal.
                        with self._state:
                            self._workers[flight] = worker
                            self._interrupt_cancelled()
                    elif not flight.cancelled:
                        self._send(notification)

                try:
                    job = "respond", flight.message, flight.client
                    body = worker.run(*job, seconds=seconds, on_message=relay)
                finally:
                    with self._state:
                        self._workers.pop(flight, None)
        except WorkerLost as lost:
            raise ProtocolError(str(lost)) from None
        reply: Json = codec.loads_own(body)
        return reply

    def _interrupt_cancelled(self) -> None:
        for flight in [flight for flight in self._workers if flight.cancelled]:
            self._workers.pop(flight).process.send_signal(signal.SIGUSR1)

    def _read_resource(self, uri: str, client: ClientProfile) -> Json:
        return self._run(Flight(0, JsonRpcMessage(0, "resources/read", {"uri": uri}, {}), client))

    def _send(self, message: Json) -> None:
        with self._output_lock:
            self._write(message)

    def _write(self, message: Json) -> None:
        try:
            self._output.write(codec.dumps(message) + b"\n")
            self._output.flush()
        except BrokenPipeError:
            self._closed = self._unheard = True

    def _drain(self) -> None:
        """Input has ended. Requests that were piped in still get their answers."""
        with self._state:
            self._closed = True
            self._state.notify_all()
            # Each has a time limit of its own, from when it gets a worker.
            self._state.wait_for(lambda: not self._session.flights)
        self._output_lock.acquire()  # Never released: no thread may begin a line and not end it.
        with suppress(BrokenPipeError):
            self._output.close()


def claim_standard_output() -> BinaryIO:
    """From here on, whatever this process or its children print goes to standard error."""
    sys.stdout.flush()
    protocol = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return protocol


def _lines(source: BinaryIO, limit: int) -> Iterator[bytes]:
    """Of a line that is too long, only enough to show that it is."""
    while line := source.readline(limit + 2):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = source.readline(limit)
        if line.strip():
            yield line.rstrip(b"\r\n")
