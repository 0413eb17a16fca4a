"""A task as it is stored, and every change that can happen to one.

    queued ──claim──▶ running ──▶ completed | failed
       ▲                │ │
       │◀──lost, and idempotent
       └──answered── input_required          Any of these three can become cancelled,
                                             a running one only once it has ended.

Each change is a pure function, and is written only if the record has not changed meanwhile.
That is what gives a task exactly one final state.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from coldcall.core import codec
from coldcall.core.codec import Json
from coldcall.core.protocol.errors import ProtocolError
from coldcall.core.storage.table import MAX_ITEM_BYTES, Store, StoreError, thrice

FORMAT = 3
"""Format 2 lacks `cancelling` and `resend`, and format 1 also `access` and `tenant`."""
MAX_ATTEMPTS = 3
QUEUE_SECONDS = 6 * 3600
"""How long a task may wait for a worker."""
RESEND_SECONDS = 30

_REDELIVERY_SECONDS = 3600
_INLINE_BYTES = 4096
_CONTENDED_TRIES = 20
_FINAL = ("completed", "failed", "cancelled")

Retrying = Callable[[Callable[[], Any]], Any]


class Task(NamedTuple):
    id: str
    owner: list[str | None]
    tool: str
    idempotent: bool
    created: float
    updated: float
    expires: int
    input: Json
    """A parcel: the arguments, the caller, the client and the answers so far."""
    due: float
    """When it must have been claimed or, once running, have finished."""
    state: str = "queued"
    message: str | None = None
    output: Json | None = None
    """A parcel: the result, the error or the open questions, as the state has it."""
    run: str | None = None
    attempts: int = 0
    round: int = 0
    access: Json | None = None
    """The rules that it was accepted under."""
    tenant: Json | None = None
    """Its owner's `identity_claims`, as they were named then."""
    cancelling: bool = False
    resend: float = 0
    """From when a reader that finds it still queued takes its message to be lost."""

    @property
    def final(self) -> bool:
        return self.state in _FINAL

    def is_running_as(self, run: str | None) -> bool:
        return self.state == "running" and self.run == run

    def queued(self, **changes: Any) -> "Task":
        due, resend = time.time() + QUEUE_SECONDS, time.time() + RESEND_SECONDS
        return self._replace(
            state="queued", run=None, output=None, due=due, resend=resend, **changes
        )

    def cancelled(self) -> "Task":
        message = "Whatever it had already done has not been undone."
        return self._replace(state="cancelled", message=message, output=None)

    def failed(self, reason: str) -> "Task":
        return self._replace(
            state="failed", message=reason, output={"inline": ProtocolError(reason).to_wire()}
        )

    def lost(self, how: str = "stopped") -> "Task":
        """Its worker died or ran out of time. Only the author can say that a rerun is safe."""
        if self.cancelling:
            return self.cancelled()
        if self.idempotent and self.attempts < MAX_ATTEMPTS:
            return self.queued(message=f"The worker {how}. The task will run again.")
        return self.failed(f"The worker {how} before the task finished. Its outcome is unknown.")

    def overdue(self) -> "Task":
        """What the clock says has become of it. Whoever reads a task writes this down."""
        late = time.time() - self.due
        if late > 0 and self.state == "queued":
            return self.failed("No worker took the task up in time.")
        if late > 0 and self.state == "running":
            # The lost worker's message is still in the queue, and comes round again.
            lost = self._replace(attempts=MAX_ATTEMPTS) if late > _REDELIVERY_SECONDS else self
            return lost.lost()
        return self


class Records:
    def __init__(self, store: Store, retrying: Retrying = thrice) -> None:
        """`retrying` is applied to each part of a parcel, so that a failure loses no other part."""
        self.store = store
        self._retrying = retrying

    def create(self, task: Task) -> None:
        # The id is new, so a refusal only means that a retried write had already arrived.
        self.store.write(f"task#{task.id}", _encode(task), task.expires, 0)

    def change(self, id: str, change: Callable[[Task], Task] = lambda task: task) -> Task | None:
        """The task after the change, or None if there is none. A final state never changes."""
        for _ in range(_CONTENDED_TRIES):
            item = self.store.read(f"task#{id}")
            if item is None:
                return None
            before = _decode(item.data)
            task = before.overdue()
            task = task if task.final else change(task)
            if task == before:
                return task
            task = task._replace(updated=time.time())
            if self.store.write(f"task#{id}", _encode(task), task.expires, item.version):
                return task
        raise StoreError("the task keeps changing")

    def delete(self, task: Task) -> None:
        for key in f"task#{task.id}", *task.input.get("parts", ()):
            self.store.delete(key)

    def enqueue(self, id: str) -> None:
        self.store.send(codec.dumps({"format": 1, "task": id}).decode())

    def enqueue_again(self, id: str) -> None:
        """For a task that stays queued whatever happens here. A duplicate is harmless."""
        try:
            self.enqueue(id)
        except StoreError:
            self.change(id, lambda task: task._replace(resend=0))

    def resend_if_lost(self, task: Task) -> None:
        if task.state == "queued" and task.resend < time.time():
            with suppress(StoreError):
                self.enqueue(task.id)
                self.change(task.id, lambda now: now._replace(resend=time.time() + RESEND_SECONDS))

    def pack(self, value: Any, expires: int) -> Json:
        """A parcel holds a small value itself, and a large one in parts that are written first."""
        data = codec.dumps(value)
        if len(data) <= _INLINE_BYTES:
            return {"inline": value}
        name = os.urandom(16).hex()
        parts = {
            f"part#{name}#{at}": data[at : at + MAX_ITEM_BYTES]
            for at in range(0, len(data), MAX_ITEM_BYTES)
        }
        for key, part in parts.items():
            self._retrying(partial(self.store.write, key, part, expires, 0))
        return {"parts": list(parts)}

    def unpack(self, parcel: Json | None) -> Any:
        if parcel is None or "inline" in parcel:
            return parcel and parcel["inline"]
        read = [self._retrying(partial(self.store.read, key)) for key in parcel["parts"]]
        items = [item for item in read if item]
        if len(items) != len(parcel["parts"]):
            raise StoreError("a part of the task is missing")
        return codec.loads_own(b"".join(item.data for item in items))


def _encode(task: Task) -> bytes:
    return codec.dumps({"format": FORMAT, **task._asdict()})


def _decode(data: bytes) -> Task:
    fields = codec.loads_own(data)
    if (stored := fields.pop("format")) not in (1, 2, FORMAT):
        raise ProtocolError(f"The task has format {stored}, which only a later release can read.")
    return Task(**fields)
