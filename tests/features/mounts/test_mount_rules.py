"""Our rules hold for a mounted server, however it reads its arguments, names and URIs."""

import os
import socket
import subprocess
import sys

import pytest

from coldcall import Caller, ProtocolError
from coldcall.compiler.compilation import compile_project
from coldcall.testing import Client
from coldcall.tooling.check import lint
from support import problems

FORMS = {"capabilities": {"elicitation": {}}}


def asked(client):
    return [question["params"]["message"] for question in client.questions]


@pytest.fixture
def bank(project):
    return Client(project("bank"), caller=Caller("bob", "app"), answers=[True])


@pytest.mark.parametrize(
    "more", [{"dry_run": "false"}, {"limit": 9999}, {"ctx": {}}, {"amount": "500"}]
)
def test_a_confirm_function_judges_what_the_server_will_get(bank, more):
    assert bank.call("pay", **{"amount": 500} | more).text == "paid 500"
    assert asked(bank) == ["Pay 500, bob?"]


def test_what_only_the_server_could_read_is_refused_before_a_confirmation(bank):
    assert "Invalid arguments" in bank.call("pay", amount=500, dry_run="off").text


def test_ctx_is_the_context_unless_a_tool_declares_it(project):
    client = Client(project("open_arguments"), answers=[True, True])
    assert [client.call(name, ctx="x").text for name in ("anything", "named")] == ["done"] * 2
    assert asked(client) == ["Sure, local?", "In x?"]


def test_none_for_one_name_leaves_the_mounts_option(bank):
    assert (bank.call("unset_pay", amount=1).text, asked(bank)) == ("paid 1", ["Sure?"])


@pytest.mark.parametrize(("groups", "tables"), [((), ["orders"]), (["staff"], ["audit", "orders"])])
def test_a_template_has_the_rules_of_those_that_could_answer_for_it(project, groups, tables):
    client = Client(project("bank"), caller=Caller("bob", "app", set(), set(groups)))
    for table, text in {"admin": "admin", "audit": "audit", "orders": "schema"}.items():
        if table in tables:
            assert client.read(f"db://{table}/schema")[0]["text"] == text
        else:
            with pytest.raises(ProtocolError, match="no resource"):
                client.read(f"db://{table}/schema")
    typed = {
        "ref": {"type": "ref/resource", "uri": "db://{table}/schema"},
        "argument": {"name": "table", "value": ""},
    }
    assert client.request("completion/complete", typed)["completion"]["values"] == tables


def test_a_name_that_fits_two_kinds_is_a_build_error(project):
    [problem] = problems(project("two_of_a_name"))
    assert "'prompt:report' or 'tool:report'" in problem


def test_a_qualified_name_publishes_one_kind(bank):
    assert bank.prompt("report")[0]["content"]["text"] == "the prompt"
    assert "report" not in bank.tools()


def test_a_restart_keeps_the_loop_and_ends_what_was_left_on_it(bank):
    assert bank.call("contend").text == "0"
    assert bank.call("leave", seconds=60, fail=True).is_error
    assert bank.call("contend").text == "0"


def test_a_task_that_exits_later_fails_no_other_call(bank):
    assert bank.call("leave", seconds=0.02).text == "left"
    assert bank.call("contend").text == "0"


def test_the_claims_always_name_the_subject(bank):
    assert bank.call("sub").text == "bob"


def test_a_build_error_shows_no_secret(project):
    os.environ["COLDCALL_SECRET_KEY"] = "hush-1\nhush-2\n"
    [problem] = problems(project("telling"))
    assert "bad key [secret]" in problem and "hush" not in problem


def test_an_sdk_that_is_too_old_is_named(project, monkeypatch):
    monkeypatch.delitem(sys.modules, "coldcall.features.mounts.in_process", raising=False)
    monkeypatch.delattr("coldcall.features.mounts.in_process", raising=False)
    import mcp.server.mcpserver  # noqa: F401

    monkeypatch.setitem(sys.modules, "mcp.server.auth.middleware.auth_context", None)
    [problem] = problems(project("two_of_a_name"))
    assert "needs mcp 1.8" in problem and "command=" in problem


def test_no_warning_advises_a_change_to_the_servers_code(project):
    assert [w for w in lint.warnings(compile_project(project("bank"))) if "Args:" in str(w)] == []


class TestQuestions:
    @pytest.mark.parametrize("as_command", ["", "yes"])
    def test_both_ways_of_asking_work(self, project, as_command):
        os.environ["AS_COMMAND"] = as_command
        client = Client(project("asking"), answers=[{"name": "Ada"}, {"name": "Bob"}])
        # A command is greeted once, for all of its tools.
        assert client.call("plain").structured == {"result": bool(as_command)}
        assert [client.call(name).text for name in ("waits", "returns")] == ["Ada", "Bob"]

    def test_at_a_url_a_question_is_heard_on_either_stream(self, project):
        root = project("asking")
        with socket.create_server(("127.0.0.1", 0)) as listener:
            os.environ["AT_URL"] = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
            command = [sys.executable, root / "tools/_asker.py", str(listener.fileno())]
            with subprocess.Popen(command, pass_fds=[listener.fileno()]) as far:
                try:
                    client = Client(root, answers=[{"name": "Ada"}, {"name": "Bob"}, "Hi"])
                    texts = [client.call(name).text for name in ("waits", "returns", "samples")]
                finally:
                    far.kill()
        assert texts == ["Ada", "Bob", "Hi"]

    @pytest.mark.parametrize("name", ["waits", "returns", "sends_away"])
    def test_without_the_option_the_error_names_it(self, serve, name):
        assert "replay_questions=True" in serve("asking").call(f"closed_{name}", **FORMS).failure

    @pytest.mark.parametrize("name", ["waits", "returns"])
    def test_a_client_that_cannot_be_asked_is_told_so(self, serve, name):
        assert "cannot be asked" in serve("asking").call(name).failure

    def test_the_wrong_way_of_asking_names_the_right_one(self, serve):
        failure = serve("asking").call("mistaken_returns", **FORMS).failure
        assert 'replay_questions="input_required"' in failure
