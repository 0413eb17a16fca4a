"""Loads for test_request_limits.py."""

import json
import time
import tracemalloc

import stress
from support import Endpoint


def refusals(root, log):
    server, megabyte = Endpoint(root), 1024 * 1024
    loads = {
        "body": lambda: server.post(" " * 6 * megabyte),
        "depth": lambda: server.post("[" * 2 * megabyte + "]" * 2 * megabyte),
        "arrays": lambda: server.call("echo", {"items": [[]] * 900_000}),
        "arrays as text": lambda: server.call("echo", {"items": json.dumps([[]] * 900_000)}),
        "id": lambda: server.post({"jsonrpc": "2.0", "id": "x" * megabyte, "method": "ping"}),
        "digits": lambda: server.post("9" * 4 * megabyte),
        "name": lambda: server.call("x" * megabyte),
        "uri": lambda: server.rpc("resources/read", {"uri": "x://" + "a" * megabyte}),
        "cursor": lambda: server.rpc("tools/list", {"cursor": "A" * megabyte}),
        "wrong items": lambda: server.call("echo", {"items": [1] * 800_000}),
        "wrong names": lambda: server.call("echo", dict.fromkeys(map(str, range(200_000)), 0)),
        "result": lambda: server.call("echo", {"items": ['"' * 1_500_000]}),
    }
    outcomes = {}
    for name, load in loads.items():
        started, reply = time.process_time(), load()
        refused = "error" in reply.json or reply.result.get("isError", False)
        outcomes[name] = refused, len(reply.body), time.process_time() - started
    return outcomes


def growth(root, log):
    server = Endpoint(root)

    def cost(count):
        arguments, times = {"items": [f"item {n}" for n in range(count)]}, []
        for _ in range(5):
            started = time.process_time()
            assert len(server.call("echo", arguments).value) == count
            times.append(time.process_time() - started)
        tracemalloc.start()
        server.call("echo", arguments)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return min(times), peak

    return [large / small for small, large in zip(cost(8000), cost(80_000), strict=True)]


if __name__ == "__main__":
    stress.main(refusals, growth)
