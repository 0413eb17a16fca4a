"""The tool by which a client without the tasks extension waits for a task."""

from typing import NamedTuple

from coldcall.core.manifest.targets import Check

POLLING_TOOL = "background_task"
WAIT_SECONDS = 20


class PollingTarget(NamedTuple):
    input: Check = Check("fast")
    output: Check = Check()


TARGET = PollingTarget
