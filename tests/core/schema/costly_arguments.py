"""Loads for test_costs.py. In tests/: python -m core.schema.costly_arguments costs PROJECT BYTES"""

import json
import os
import resource
import time
from uuid import UUID

import stress
from support import Endpoint, request


def nested(leaf, depth=60, op="*", op_first=False):
    for _ in range(depth):
        parts = [f'"left":{leaf}', *([f'"op":"{op}"'] if op else [])]
        leaf = "{" + ",".join(parts[::-1] if op_first else parts) + "}"
    return leaf


def filled(size, item, brackets="[]"):
    """The JSON of as many items as fit in `size` bytes, and in the limit on objects and arrays."""
    text, containers = bytearray(), 0
    for number in range(size):
        text += (added := f"{item(number)},".encode())
        containers += added.count(b"[") + added.count(b"{")
        if len(text) > size - 1000 or containers > 99_900:
            break
    return brackets[0] + text[:-1].decode() + brackets[1]


ONE_HASH = 2**61 - 1
RECURSIVE = ("dataclass", "typed_dict", "struct", "model", "untagged", "written")
# By name: the tool, whether it should run, and its argument's JSON for a size in bytes.
COSTLY = {
    **{f"{tool}, deep": (tool, True, lambda size: nested(1)) for tool in RECURSIVE},
    **{
        f"{tool}, tag first": (tool, True, lambda _: nested(1, op_first=True)) for tool in RECURSIVE
    },
    **{f"{tool}, wrong leaf": (tool, False, lambda size: nested('"x"')) for tool in RECURSIVE},
    "model, no tags": ("model", False, lambda size: nested(1, op=None)),
    "two ways down": ("twice", False, lambda size: f'[{nested(1, 58)},"x"]'),
    "many trees": ("dataclasses", True, lambda size: filled(size, lambda n: nested(1, 58))),
    "many model trees": ("models", True, lambda size: filled(size, lambda n: nested(1, 58))),
    "many untagged": ("untagged_list", True, lambda size: filled(size, lambda n: nested(1, 58))),
    "zeros for strings": ("optional", False, lambda size: filled(size, lambda n: 0)),
    "scalar unions": ("scalars", True, lambda size: filled(size, lambda n: 0)),
    "text or dates": ("dates", True, lambda size: filled(size, lambda n: '"a"')),
    "whole floats": ("floats", True, lambda size: filled(size, lambda n: 0)),
    "small objects": ("rows", True, lambda size: filled(size, lambda n: '{"a":1}')),
    "empty arrays": ("anything", True, lambda size: filled(size, lambda n: "[]")),
    "nested arrays": ("anything", True, lambda size: filled(size, lambda n: "[" * 58 + "]" * 58)),
    "unique integers": ("unique", True, lambda size: filled(size, lambda n: 5 * 10**19 + n)),
    "unique objects": ("unique", True, lambda size: filled(size, lambda n: f'{{"a":{2**62 + n}}}')),
    "unique, one hash": ("unique", True, lambda size: filled(size, lambda n: n * ONE_HASH)),
    "set of integers": ("integer_set", True, lambda size: filled(size, lambda n: 5 * 10**19 + n)),
    "set of floats": ("float_set", True, lambda size: filled(size, lambda n: n + 0.5)),
    "set, one hash": ("integer_set", False, lambda size: filled(size, lambda n: n * ONE_HASH)),
    "pairs, one hash": ("pair_set", False, lambda size: filled(size, lambda n: [n * ONE_HASH, 0])),
    "UUIDs, one hash": (
        "uuid_set",
        False,
        lambda size: filled(size, lambda n: f'"{UUID(int=n * ONE_HASH)}"'),
    ),
    "keys, one hash": (
        "decimal_keys",
        False,
        lambda size: filled(size, lambda n: f'"{n * ONE_HASH}":0', "{}"),
    ),
    "struct's set, one hash": (
        "bag",
        False,
        lambda size: '{"members":' + filled(size, lambda n: n * ONE_HASH) + "}",
    ),
    "tiny multiples": ("cents", True, lambda size: filled(size, lambda n: "1e-300")),
    "tiny choices": ("listed", True, lambda size: filled(size, lambda n: "1e-300")),
    "base64": ("blob", True, lambda size: '"' + "AAAA" * (size // 4 - 250) + '"'),
    "backtracking": ("backtracking", False, lambda size: '"' + "a" * (size - 1000) + '!"'),
}


def costs(root, log, size, *names):
    """For each load: whether it ended as it should, its seconds, and the megabytes it added."""
    server = Endpoint(root)
    server.seconds = 60

    def measure(tool, runs, argument):
        message, headers = request("tools/call", {"name": tool, "arguments": {"x": "?"}})
        body = json.dumps(message).replace('"?"', argument(int(size)))
        before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
        reply = server.post(body, headers)
        seconds = time.process_time() - started
        added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
        right = "isError" not in reply.result if runs else "Invalid arguments" in reply.body
        return right and len(reply.body) < 10_000, round(seconds, 3), added // 1024

    return {name: in_a_child(measure, *COSTLY[name]) for name in names or COSTLY}


def in_a_child(work, *arguments):
    """A peak of memory never falls, so each load gets a process. None if that is killed."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_CPU, (8, 8))
            os.write(writing, json.dumps(work(*arguments)).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        outcome = pipe.read()
    os.waitpid(child, 0)
    return json.loads(outcome or "null")


if __name__ == "__main__":
    stress.main(costs)
