"""`coldcall.testing.Client`."""

import pytest

from coldcall import Answer, Caller, ProtocolError
from coldcall.testing import Client, Refused
from support import REVISIONS


@pytest.mark.parametrize("revision", REVISIONS)
def test_it_calls_as_a_chosen_caller_and_revision_with_given_secrets(project, revision):
    caller = Caller("ada", scopes={"read"}, groups=["staff"])
    client = Client(
        project("everything"), caller=caller, revision=revision, secrets={"api-key": "k"}
    )
    result = client.call("who", day="2030-01-31", region="é")
    assert result.text == '{"who":"ada","key":"k","year":2030}'
    assert [item["method"] for item in client.notifications] == ["notifications/progress"]
    assert client.read("x://a")[0]["text"] == "a"
    assert client.prompt("greet", name="Ada")[0]["content"]["text"] == "Hello Ada"


def test_refusals_are_exceptions(project):
    root = project("everything", "page_size = 1")
    with pytest.raises(Refused, match=r"403.*read"):
        Client(root, caller=Caller("ada", groups={"staff"})).call("who")
    with pytest.raises(ProtocolError, match="no tool 'who'"):
        Client(root, caller=Caller("eve")).call("who")
    assert list(Client(root, caller=Caller("eve")).tools()) == ["ask", "background_task", "slow"]


def test_answers_are_scripted_and_tasks_run_to_their_end(project):
    root, rest = project("everything"), ["Yo", ["file:///a"]]
    client = Client(
        root, answers=[True, 36, *rest, True, Answer("cancel", None), *rest, False, "Ada"]
    )
    assert client.call("ask").text == "accept 36 Yo file:///a"
    assert client.call("ask").text == "cancel None Yo file:///a"
    assert client.call("ask").is_error
    assert client.call("slow").text == "Ada"
    assert client.questions[0]["params"]["message"] == "Sure?"
    with pytest.raises(AssertionError, match="No answer is left"):
        client.call("ask")
    assert Client(root, revision="2025-03-26").call("slow").text == "unasked"


@pytest.mark.parametrize("kind", ["confirm", "bare", "url", "bool"])
def test_a_yes_or_no_is_given_as_true_or_false(project, kind):
    wrong = ["yes", "no", "", 0, 1, None, {"agreed": False}]
    client = Client(project("agreeing"), answers=[*wrong, True, Answer("accept", True)])
    for _ in wrong:
        with pytest.raises(TypeError, match="True or False"):
            client.call("ask", kind=kind)
    assert [client.call("ask", kind=kind).text for _ in range(2)] == ["accept"] * 2


@pytest.mark.parametrize(
    ("kind", "answer", "wanted"),
    [
        ("trip", "no", "a dict of bags, seat"),
        ("trip", {"bag": 2}, "a dict of bags, seat"),
        ("sample", True, "a string"),
        ("roots", "file:///a", "a list of URIs"),
    ],
)
def test_an_answer_of_the_wrong_kind_is_an_error(project, kind, answer, wanted):
    with pytest.raises(TypeError, match=wanted):
        Client(project("agreeing"), answers=[answer]).call("ask", kind=kind)


def test_answers_are_a_list(project):
    with pytest.raises(TypeError, match="as a list"):
        Client(project("agreeing"), answers="yes")
