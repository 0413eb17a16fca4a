"""Hooks run around every call, and are never skipped."""

from pathlib import Path

import pytest

from coldcall import Caller
from coldcall.testing import Client
from support import REVISIONS, dev_server


@pytest.mark.parametrize("revision", REVISIONS[:2])
@pytest.mark.parametrize("name", ["orders", "later"])
def test_hooks_run_around_every_call(project, name, revision):
    root = project("hooked")
    client = Client(root, caller=Caller("ada"), revision=revision)
    assert client.call(name, tenant="eve").text == "ada gold card **** 1"
    assert client.call(name, fail=True).text == "Translated."
    assert client.read("x://card")[0]["text"] == "****"
    assert Client(root, caller=Caller("eve")).call(name).text == f"No tool {name} for you."


def test_a_broken_policy_module_stops_calls_instead_of_being_skipped(project, tmp_path):
    broken = Path(__file__).parent / "projects/broken_policy.py.txt"
    root = project("hooked", files={"tools/policy.py": broken})
    with dev_server(root, tmp_path / "log") as server:
        assert (
            "unexpected error" in server.rpc("resources/read", {"uri": "x://card"}).error["message"]
        )
