"""`list` and `call`, in a project and through the official client to a server."""

import json

import pytest

from support import dev_server, outcome_of


@pytest.mark.parametrize("where", ["project", "server"])
def test_list_and_call_give_tables_json_and_exit_codes(project, tmp_path, where):
    root = project("adding", "ask_by_link = false")
    with dev_server(root, tmp_path / "log") as server:

        def cli(*arguments, **options):
            target = ["--url", server.url] if where == "server" else []
            return outcome_of(root, *arguments, *target, **options)[:2]

        assert cli("list")[1].splitlines() == [
            "TOOL  PARAMETERS  DESCRIPTION",
            "add   a, b?       Add two numbers.",
            "wipe              Wipe.",
        ]
        assert cli("call", "add", "--json", '{"a": 2, "b": 3}') == (0, "5\n")
        _, output = cli("call", "add", "--json", "-", "-o", "json", input='{"a": 2}')
        assert json.loads(output)["structuredContent"] == 3
        assert cli("call", "add") == (1, "")
        assert cli("call", "nothing") == cli("call", "wipe") == (2, "")
        assert cli("call", "wipe", "--yes") == (0, "wiped\n")


def test_a_given_token_is_sent(project, issuer, tmp_path):
    with dev_server(
        project("adding"), tmp_path / "log", env={"COLDCALL_ISSUER": issuer.url}
    ) as server:
        flags = ["call", "add", "--json", '{"a": 1}', "--url", server.url, "--token"]
        assert outcome_of(tmp_path, *flags, issuer.token(aud=server.url, scope="read"))[:2] == (
            0,
            "2\n",
        )
        status, _, said = outcome_of(tmp_path, *flags, issuer.token())
        assert (status, "coldcall doctor" in said) == (2, True)
