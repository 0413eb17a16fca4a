"""Replaces a Lambda instance's process between two invocations."""

import os
import signal
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path


def retire_after_reply(given: Collection[int]) -> None:
    """The runtime posts the reply and then asks for more work. It starts afresh in between.

    Any later would be too late: Lambda freezes the process as soon as it asks, and thaws it with
    the next caller's event already on its way. `given` has the descriptors that Lambda passed in.
    """
    if runtime := sys.modules.get("awslambdaric.lambda_runtime_client"):
        runtime.LambdaRuntimeClient.wait_next_invocation = lambda _: _start_afresh(given)


def _start_afresh(given: Collection[int]) -> None:
    """Threads and connections end here. To exit instead would fail the invocation as a crash."""
    print("coldcall: a call could not be cleaned up after, so the process restarts.", flush=True)
    with open("/proc/self/environ", "rb") as file:  # As Lambda gave it, before anything changed it.
        environ = dict(pair.partition(b"=")[::2] for pair in file.read().split(b"\0") if pair)
    _end_children()
    for descriptor in set(map(int, os.listdir("/proc/self/fd"))).difference(given):
        with suppress(OSError):  # C code opens its sockets so that they would outlast this.
            os.set_inheritable(descriptor, False)
    os.chdir(environ.get(b"LAMBDA_TASK_ROOT", b"."))
    os.execve(sys.executable, sys.orig_argv, environ)


def _end_children() -> None:
    parents = dict(_processes())
    family = [os.getpid()]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    for member in family[1:]:
        with suppress(OSError):
            os.kill(member, signal.SIGKILL)
            os.waitpid(member, 0)


def _processes() -> Iterator[tuple[int, int]]:
    """Each with its parent."""
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            yield int(stat.parent.name), int(stat.read_bytes().rpartition(b")")[2].split()[1])
