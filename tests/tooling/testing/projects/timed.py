"""A user's test, to be run under pytest-timeout."""

import time

from coldcall.testing import Client


def test_hangs():
    Client().call("nap", seconds=0)
    time.sleep(8)
