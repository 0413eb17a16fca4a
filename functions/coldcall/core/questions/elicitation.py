"""Questions to the user: how each is put, and how its answer is read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from coldcall.core.codec import Json
from coldcall.core.questions.consent import sole_box
from coldcall.core.questions.replay import Question
from coldcall.core.schema import encoding

T = TypeVar("T")
Action = Literal["accept", "decline", "cancel"]


@dataclass(frozen=True)
class Answer(Generic[T]):
    """True if the user accepted, unless they answered no. `value` is None unless they accepted."""

    action: Action
    value: T | None

    def __bool__(self) -> bool:
        return self.action == "accept" and self.value is not False


class _No(Answer[T]):
    """A no whose value is not False itself, such as a record with one box that is not ticked."""

    def __bool__(self) -> bool:
        return False


if TYPE_CHECKING:
    # What `elicit` is declared to give, so that `if answer:` tells a checker that it has a value.

    class Accepted(Answer[T]):
        action: Literal["accept"]
        value: T

        def __bool__(self) -> Literal[True]: ...

    class NotAccepted(Answer[T]):
        action: Literal["decline", "cancel"]
        value: None

        def __bool__(self) -> Literal[False]: ...


def form(
    message: str, schema: Json, fill: Callable[[Json], Any], rules: Json | None = None
) -> Question[Answer[Any]]:
    def read(response: Json) -> Answer[Any]:
        answer, box = _answer(response, fill), sole_box(schema)
        if answer and box is not None:
            said = encoding.plain(answer.value)
            if (said.get(box) if isinstance(said, dict) else said) is not True:
                return _No(answer.action, answer.value)
        return answer

    request = _request(message=message, requestedSchema=schema)
    return Question("elicit", request, read, {"rules": rules} if rules else {})


def visit(message: str, url: str) -> Question[Answer[Any]]:
    request = _request(mode="url", message=message, url=url)
    return Question("elicit_url", request, lambda response: _answer(response, lambda _: None))


def _request(**params: Any) -> Json:
    return {"method": "elicitation/create", "params": params}


def _answer(response: Json, fill: Callable[[Json], Any]) -> Answer[Any]:
    action, content = response.get("action"), response.get("content") or {}
    if action not in ("accept", "decline", "cancel") or not isinstance(content, dict):
        raise ValueError("action must be accept, decline or cancel, and content an object")
    return Answer(action, fill(content) if action == "accept" else None)
