"""The test client shares its process with an event loop, a time limit and a person."""

import asyncio
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from coldcall.testing import Client


def test_an_async_test_can_call_an_async_tool(project):
    client = Client(project("waiting", "timeout_seconds = 0.3"))

    async def test():
        results = client.call("nap", seconds=0), client.call("nap", seconds=9)
        await asyncio.sleep(0.01)
        return results[0].text, "ran out of time" in results[1].text

    assert asyncio.run(test()) == ("awake", True)


def test_a_test_runners_time_limit_outlasts_a_call(project):
    root = project("waiting")
    shutil.copy(Path(__file__).parent / "projects/timed.py", root / "test_timed.py")
    arguments = [sys.executable, "-m", "pytest", "--timeout=2", "test_timed.py"]
    assert "Timeout" in subprocess.run(arguments, cwd=root, capture_output=True, text=True).stdout


@pytest.mark.parametrize("name", ["interrupted", "interrupted_job"])
def test_ctrl_c_ends_the_run(project, name):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        Client(project("waiting")).call(name)
    signal.signal(signal.SIGINT, before)
