"""Every way that a tool can fail."""

import pytest

from support import records


def test_a_failed_async_call_leaves_nothing_running_for_the_next(serve):
    server = serve("failing_tools")
    assert server.call("hasty").failure
    assert server.call("wait", {"seconds": 0.25}).value == 0


def test_errors_raised_on_purpose_reach_the_client(serve):
    server = serve("failing_tools")
    assert server.call("refuse").failure == "No stock."
    assert server.call("grouped").failure == "No."
    reply = server.call("protocol_error")
    assert (reply.status, reply.error) == (200, {"code": 7, "message": "No.", "data": [1]})


@pytest.mark.parametrize("raised", ["value_error", "system_exit", "keyboard_interrupt"])
def test_any_other_exception_is_for_the_log_alone(serve, capsys, raised):
    server = serve("failing_tools")
    failure = server.call(raised).failure
    assert "password" not in failure
    [logged] = [record for record in records(capsys.readouterr().out) if "exception" in record]
    assert "password" in logged["exception"]
    assert logged["request_id"] in failure
    assert server.call("fine").text == "fine"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("sleep", {}),
        ("catch_exceptions", {}),
        ("catch_everything", {}),
        ("match", {"text": "a" * 60 + "!"}),
        ("wait", {"seconds": 9}),
    ],
)
def test_an_overrun_is_stopped_with_an_unknown_outcome(serve, name, arguments):
    server = serve("failing_tools")
    server.call("wait", {"seconds": 0})
    server.seconds = 0.4
    assert "outcome is unknown" in server.call(name, arguments).failure
    server.seconds = 30
    assert server.call("wait", {"seconds": 0.1}).value == 0
