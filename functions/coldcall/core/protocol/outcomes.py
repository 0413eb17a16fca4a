"""The ways in which a method can succeed. Each has its `result` on the wire, in the latest
revision's form, and its `name` in the audit record.
"""

import json

from coldcall.core.codec import Json


class Complete:
    def __init__(self, result: Json, stopped: bool = False) -> None:
        self.result = result
        self.stopped = stopped
        """Whether the result only says that the deadline stopped the call."""

    @property
    def name(self) -> str:
        return "tool_error" if self.result.get("isError") else "ok"


class InputRequired:
    name = "input_required"

    def __init__(self, requests: Json, state: str | None = None) -> None:
        """There is no `state` in the worker, which keeps the answers with the task."""
        self.requests = requests
        self.result: Json = {
            "resultType": self.name,
            "inputRequests": requests,
            "requestState": state,
        }


class Referred:
    """The client cannot be asked, so its model is told how to get the answer and call again."""

    name = "input_required"

    def __init__(self, instructions: str, link: str | None = None) -> None:
        self.instructions = instructions
        self.meta = {"coldcall/link": link}
        self.result = tool_error(instructions).result | ({"_meta": self.meta} if link else {})


class TaskCreated:
    name = "task"

    def __init__(self, task: Json) -> None:
        self.result: Json = {"resultType": self.name, **task}


Outcome = Complete | InputRequired | Referred | TaskCreated


def text(value: str) -> Json:
    return {"type": "text", "text": value}


def tool_error(message: str, stopped: bool = False) -> Complete:
    return Complete({"content": [text(message)], "isError": True}, stopped)


def exceeds(encoded: bytes, limit: int) -> bool:
    """Whether a reply is too large once it is itself a string in JSON, as Lambda returns it."""
    worst_growth = 3
    return len(encoded) * worst_growth > limit and len(json.dumps(encoded.decode())) > limit


def too_large(limit: int) -> str:
    return (
        f"The result is larger than the limit of {limit} bytes. The call itself did run. "
        "Ask for less at a time: use paging or a filter."
    )
