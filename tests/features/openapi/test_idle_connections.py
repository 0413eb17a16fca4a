"""Lambda drops the connections of an instance that it has frozen."""

import time


def test_a_connection_is_not_used_again_after_a_freeze(api, upstream, monkeypatch):
    server, wall = api(), time.time
    for frozen in 0, 0, 60:
        monkeypatch.setattr(time, "time", lambda frozen=frozen: wall() + frozen)
        server.call("listOrders")
    first, second, third = (request.peer for request in upstream.requests)
    assert first == second != third
