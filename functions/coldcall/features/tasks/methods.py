"""The methods of MCP's tasks extension."""

from collections.abc import Iterator
from contextlib import contextmanager

from coldcall.core.protocol.errors import NotFound, ProtocolError, ToolError
from coldcall.core.protocol.outcomes import Complete, Outcome
from coldcall.core.protocol.request import Request
from coldcall.core.services import Services
from coldcall.features.tasks.service import Tasks


def get(services: Services, request: Request) -> Outcome:
    with _task_id(request) as id:
        return Complete(services.kept(Tasks).get(request, id))


def update(services: Services, request: Request) -> Outcome:
    with _task_id(request) as id:
        services.kept(Tasks).update(request, id, request.optional("inputResponses", dict))
    return Complete({})


def cancel(services: Services, request: Request) -> Outcome:
    with _task_id(request) as id:
        services.kept(Tasks).cancel(request, id)
    return Complete({})


@contextmanager
def _task_id(request: Request) -> Iterator[str]:
    request.client.require_tasks()
    try:
        yield request.required("taskId", str)
    except (ToolError, NotFound) as refusal:  # No result could say what a hook or a limit refused.
        raise ProtocolError(str(refusal)) from None
