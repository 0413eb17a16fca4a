"""The answers that a test gives, as a client would send them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from coldcall.core.codec import Json
from coldcall.core.questions.consent import is_yes_or_no
from coldcall.core.questions.elicitation import Answer
from coldcall.core.schema import encoding


def scripted(answers: Iterable[Any]) -> Callable[[Json], Any]:
    if isinstance(answers, str | Mapping):
        raise TypeError(f"Give the answers as a list, as in answers=[{answers!r}]")
    script = iter(answers)

    def next_answer(question: Json) -> Any:
        for answer in script:
            return answer
        raise AssertionError(f"No answer is left for {question}")

    return next_answer


def response(question: Json, answer: Any) -> Json:
    def misfit(wanted: str) -> TypeError:
        asked = question["params"].get("message", question["method"])
        return TypeError(f"The answer to {asked!r} must be {wanted}, and not {answer!r}")

    if question["method"] == "roots/list":
        if isinstance(answer, str) or not isinstance(answer, Iterable):
            raise misfit("a list of URIs")
        return {"roots": [{"uri": uri} for uri in answer]}
    if question["method"] == "sampling/createMessage":
        if not isinstance(answer, str):
            raise misfit("a string")
        content = {"type": "text", "text": answer}
        return {"role": "assistant", "model": "scripted", "content": content}
    value = answer
    if isinstance(answer, Answer):
        if answer.action != "accept":
            return {"action": answer.action}
        value = {} if answer.value is None else answer.value
    fields = question["params"].get("requestedSchema", {}).get("properties", {})
    value, yes_or_no = encoding.plain(value), is_yes_or_no(question["params"])
    if isinstance(value, bool) and not (fields and yes_or_no):
        return {"action": "accept", "content": {}} if value else {"action": "decline"}
    if len(fields) == 1 and not isinstance(value, dict):
        value = dict.fromkeys(fields, value)
    fits = isinstance(value, dict) and value.keys() <= fields.keys()
    if not fits or (yes_or_no and not all(isinstance(said, bool) for said in value.values())):
        raise misfit("True or False" if yes_or_no else f"a dict of {', '.join(fields)}")
    return {"action": "accept", "content": value}
