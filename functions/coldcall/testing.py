"""A client for tests. It goes through the real handler, in this process, with no server.

def test_diff():
    result = Client().call("diff", before="a", after="b")
    assert "+b" in result.text
"""

from coldcall.tooling.local.client import Client, Refused, Result

__all__ = ["Client", "Refused", "Result"]
