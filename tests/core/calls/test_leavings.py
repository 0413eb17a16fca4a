"""What the pipeline and its scope do around async hooks, generators, threads and streams."""

import gc
import io
import sys

import pytest

from coldcall.tooling.local.sqlite import LocalStore
from support import LEGACY, records


@pytest.fixture
def server(serve, tmp_path_factory):
    env, store = {"COLDCALL_STATE_KEY": "k"}, LocalStore(tmp_path_factory.mktemp("store"))
    return serve("leavings", "timeout_seconds = 0.3", env=env, store=store)


@pytest.mark.parametrize("name", ["hooked", "async_hooked"])
def test_a_variable_that_an_async_hook_sets_reaches_the_function(server, name):
    assert server.call(name).text == "acme"


@pytest.mark.parametrize(
    ("name", "seen"),
    [
        ("breaks_out_of_a_generator", ["rolled back"]),
        ("blocks_in_a_transaction", ["rolled back", "TimeoutError"]),
        ("blocks_in_a_child", ["rolled back", "TimeoutError"]),
        ("makes_a_task_itself", []),
        ("schedules_from_outside_the_loop", []),
        ("marks_a_pool_thread", []),
    ],
)
def test_cleaning_up_finishes_and_other_work_ends(server, name, seen):
    server.call(name)
    assert server.call("report").value == [*seen, "nobody"]


def test_a_new_wrapper_around_standard_output_does_not_close_it(server, monkeypatch):
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO()))
    server.call("wraps_standard_output")
    gc.collect()
    assert server.call("hooked").text == "acme"
    assert stream.buffer.getvalue().count(b'"audit"') == 2


@pytest.mark.parametrize("name", ["depth", "async_depth"])
def test_at_most_eleven_of_our_frames_stand_above_a_tool(server, name):
    [frames] = server.call(name).value
    assert 5 < frames + len(["lambda_handler"]) <= 11


def test_asking_the_model_to_confirm_is_not_an_error(server, capsys):
    assert "First ask the user" in server.call("delete", revision=LEGACY[0]).failure
    [audit] = records(capsys.readouterr().out)
    assert (audit["outcome"], audit["Errors"]) == ("input_required", 0)
    assert server.call("report").value == ["nobody"]
