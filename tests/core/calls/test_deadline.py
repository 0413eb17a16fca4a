"""The deadline stops work without corrupting it."""

import sys
import time
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import Path

import pytest

from support import dev_server, records

TIMED_OUT = [["TimeoutError", True]]


@pytest.fixture
def server(serve):
    server = serve("slow", "timeout_seconds = 0.2")
    server.call("report")
    yield server
    sys.modules.pop("once_only", None)


@pytest.mark.parametrize("kind", ["", "async_", "blocking_", "gathered_", "grouped_"])
def test_cleaning_up_finishes_and_hooks_see_an_ordinary_exception(server, kind):
    assert "outcome is unknown" in server.call(f"{kind}transfer").failure
    assert server.call("report").value == {"rows": 0, "seen": TIMED_OUT}


@pytest.mark.parametrize(
    "name",
    [
        *("swallows", "swallows_twice", "async_swallows", "blocking_swallows"),
        *("cleans_up_for_ever", "pretends"),
    ],
)
def test_a_tool_that_swallows_the_interruption_is_stopped_all_the_same(server, capsys, name):
    server.seconds = 1.2
    assert "outcome is unknown" in server.call(name).failure
    assert records(capsys.readouterr().out)[-1]["outcome"] == "timeout"
    assert server.call("report").value["seen"] == TIMED_OUT


def test_a_hook_can_explain_a_time_out(server):
    assert server.call("explained").failure == "The report is too large."


def test_nothing_starts_after_the_deadline(server):
    assert "outcome is unknown" in server.call("starts_late", {"slow": {"n": 1}}).failure
    assert server.call("report").value["seen"] == []


def test_a_library_is_left_to_finish_loading(server, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent / "projects/library")
    assert "outcome is unknown" in server.call("imports").failure
    assert server.call("imports").value is True


def test_a_library_is_left_to_finish_where_no_line_of_its_own_is_running(server, monkeypatch):
    """As in a compiled module, or in Python's bookkeeping after a module's last line."""
    loads = []

    class Compiled(Loader):
        def find_spec(self, name, path, target=None):
            return ModuleSpec(name, self) if name == "once_only" else None

        def exec_module(self, module):
            loads.append(module)
            time.sleep(0.5)
            module.READY = True

    monkeypatch.setattr(sys, "meta_path", [Compiled(), *sys.meta_path])
    assert "outcome is unknown" in server.call("imports").failure
    assert server.call("imports").value is True
    assert len(loads) == 1


def test_a_local_worker_answers_and_is_then_replaced(project, tmp_path):
    with dev_server(project("slow", "timeout_seconds = 1"), tmp_path / "log") as server:
        assert server.call("explained").failure == "The report is too large."
        assert server.call("report").value["seen"] == []
