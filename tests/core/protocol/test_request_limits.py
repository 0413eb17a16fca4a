"""The limits on a request, and how its cost grows with its size."""

from core.protocol.large_requests import growth, refusals
from stress import measure


def test_each_limit_refuses_quickly_and_briefly(project):
    for name, (refused, length, seconds) in measure(refusals, project("echoing")).items():
        assert (refused, length < 10_000, seconds < 3) == (True, True, True), name


def test_a_request_holds_100_000_objects_and_arrays_besides_those_in_its_text(serve):
    server = serve("echoing")
    assert "100000 objects" in server.call("echo", {"items": [[]] * 100_000}).error["message"]
    assert server.call("echo", {"items": ['"[{' * 100_000]}).value == ['"[{' * 100_000]


def test_ten_times_the_size_costs_about_ten_times_as_much(project):
    time, memory = measure(growth, project("echoing"))
    assert (time < 30, memory < 15) == (True, True)
