"""`breakpoint()` at a real terminal, and where there is none."""

import json
import os
import pty
import re
import select
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from coldcall.tooling.local.pool import GRACE_SECONDS
from support import Remote, command, outcome_of, request

SECONDS = 0.5
TOOLS = ["pause", "pause_async"]


@pytest.fixture(scope="module")
def root(project):
    return project("loop", f"timeout_seconds = {SECONDS}")


@contextmanager
def terminal(root, *arguments):
    """Yields a function that types a line, and waits for a pattern to be shown."""
    ours, theirs = pty.openpty()

    def converse(typed, pattern):
        os.write(ours, typed.encode())
        shown = ""
        while not (found := re.search(pattern, shown)):
            assert select.select([ours], [], [], 20)[0], shown
            shown += os.read(ours, 4096).decode()
        return found

    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen(command(root, *arguments), **streams) as process:
        try:
            yield converse
        finally:
            process.terminate()
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("name", TOOLS)
def test_a_call_waits_at_the_prompt_past_its_deadline(root, name):
    with terminal(root, "call", name) as converse:
        converse("", rf"(?s){name}\(\).*\(Pdb\) ")
        time.sleep(SECONDS + 0.2)
        converse("p half * 2\n", r"42\s+\(Pdb\) ")
        converse("c\n", "resumed 21 True")


def test_calls_under_dev_take_turns_and_outlast_the_watchdog(root):
    with ThreadPoolExecutor(2) as pool, terminal(root, "dev", "--port", 0) as converse:
        server = Remote(converse("", r"at (http://\S+)\s")[1])
        first = pool.submit(server.call, "pause")
        converse("", r"\(Pdb\) ")
        second = pool.submit(server.call, "pause_async")
        time.sleep(SECONDS + GRACE_SECONDS + 0.2)
        assert server.call("word").text == "unset None"
        converse("p half * 2\n", r"42\s+\(Pdb\) ")
        converse("c\n", r"(?s)pause_async\(\).*\(Pdb\) ")
        converse("p half * 3\n", r"63\s+\(Pdb\) ")
        converse("c\n", "audit")
        assert first.result().text == second.result().text == "resumed 21 True"


def test_stdio_skips_a_breakpoint_and_keeps_its_stream(root):
    calls = [request("tools/call", {"name": name})[0] | {"id": name} for name in TOOLS]
    _, output, error = outcome_of(root, "stdio", input="".join(json.dumps(c) + "\n" for c in calls))
    texts = [json.loads(line)["result"]["content"][0]["text"] for line in output.splitlines()]
    assert texts == ["resumed 21 True"] * 2
    assert error.count("breakpoint() is skipped") == 2
