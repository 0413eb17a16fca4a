"""The Lambda entry point."""

import gc
import os
import site
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

# ruff: noqa: E402
gc.disable()  # Imports make many objects and no garbage, so looking for it only slows them.

from coldcall.core.application import Application, request_id_of
from coldcall.core.aws.telemetry import Telemetry
from coldcall.core.codec import Json
from coldcall.core.environment import is_sam_local
from coldcall.core.manifest.document import Manifest
from coldcall.core.transport import queue
from coldcall.core.transport.http import plain_error

gc.freeze()
gc.enable()

if TYPE_CHECKING:
    from coldcall.tooling.local.sam import SamLocal

__all__ = ["lambda_handler"]

_HOME = "/tmp/home"


def lambda_handler(event: Any, context: Any) -> Json:
    try:
        application = _application()
        try:
            return application.handle(event, context)
        finally:
            if application.spoiled:
                from coldcall.core.aws import restarting

                restarting.retire_after_reply(_GIVEN)
    except Exception:
        request_id = request_id_of(context)
        Telemetry("coldcall").report(request_id)
        if messages := queue.read(event):  # To SQS, any other answer means that they are done.
            return queue.reply([message.id for message in messages])
        reason = f"The server failed. Its log has the cause, under request id {request_id}."
        return plain_error(500, "server_error", reason).to_gateway()


@cache
def _application() -> "Application | SamLocal":
    root = os.environ.get("LAMBDA_TASK_ROOT") or os.getcwd()
    if "LAMBDA_TASK_ROOT" in os.environ or "AWS_LAMBDA_FUNCTION_NAME" in os.environ:
        _make_home()
        site.addsitedir(root)  # Lambda only puts it on the path, which reads no .pth file.
    manifest = Manifest.read(os.path.join(root, "manifest.json"))
    if is_sam_local(os.environ):
        from coldcall.tooling.local.sam import SamLocal  # A deployed function never pays for it.

        return SamLocal(root, manifest, os.environ)
    return Application(root, manifest, os.environ)


def _inherited() -> set[int]:
    """The descriptors that a new process must have too. Python's own are not inheritable."""
    found = {0, 1, 2}
    with suppress(OSError):
        for descriptor in map(int, os.listdir("/proc/self/fd")):
            with suppress(OSError):
                found |= {descriptor} if os.get_inheritable(descriptor) else set()
    return found


def _make_home() -> None:
    """Lambda gives none. One that was set to /tmp, a mounted disk or the artifact is kept."""
    if not os.environ.get("HOME", "").startswith(("/tmp", "/mnt/", "/var/task")):
        os.environ["HOME"] = _HOME
    with suppress(OSError):  # Most tools need none, and one that does reports the cause.
        os.makedirs(os.environ["HOME"], exist_ok=True)


_GIVEN = _inherited()

# Lambda gives a function more processor while it starts than while it answers. Whatever fails here
# fails again for the first request, which reports it.
if "AWS_LAMBDA_INITIALIZATION_TYPE" in os.environ:
    with suppress(Exception):
        if isinstance(started := _application(), Application):
            started.gate.prepare()
