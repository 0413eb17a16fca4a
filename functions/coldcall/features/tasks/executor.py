"""Waits for a task, reads it or cancels it, for a client without the tasks extension."""

from functools import partial

from coldcall.core.api.call import Call
from coldcall.core.api.context import Context, Inside
from coldcall.core.calls.executor import Executor
from coldcall.core.codec import Json
from coldcall.core.protocol.errors import InvalidParams, ToolError
from coldcall.core.protocol.outcomes import Complete
from coldcall.core.protocol.request import Request
from coldcall.core.questions.replay import Question
from coldcall.features.tasks.service import Tasks
from coldcall.features.tasks.target import WAIT_SECONDS, PollingTarget

_CANCEL_SECONDS = 3


class PollingExecutor(Executor[PollingTarget]):
    hooked = False  # It only relays results that have been through the hooks already.

    def run(self, call: Call) -> Complete:
        tasks, request = self.services.kept(Tasks), Inside(call.ctx).request
        id, action = call.arguments["task_id"], call.arguments.get("action", "wait")
        try:
            if action == "cancel":
                tasks.cancel(request, id)
            elif asked := tasks.questions(request, id):
                tasks.update(request, id, _relay(call.ctx, id, *asked))
            seconds = {"wait": WAIT_SECONDS, "cancel": _CANCEL_SECONDS}.get(action, 0)
            return tasks.wait(request, id, seconds, cancelling=action == "cancel")
        except InvalidParams as error:
            raise ToolError(str(error)) from None

    def outcome(self, value: Complete, request: Request) -> Complete:
        return value


def _relay(ctx: Context, id: str, asked: Json, tool: str, notes: Json) -> Json:
    """The worker checks the answers, since only it knows their types."""
    replay = Inside(ctx).replay
    assert replay
    replay.asker, replay.task = tool, id
    questions = {
        key: Question.relayed(asked[key])._replace(note=notes.get(key, {}) | {"task": id})
        for key in asked
    }
    answers = ctx.gather(*(partial(replay.ask, questions[key], key) for key in asked))
    return dict(zip(asked, answers, strict=True))


EXECUTOR = PollingExecutor
