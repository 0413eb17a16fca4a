"""Each caller has an allowance, which holds under concurrent calls."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

from deliveries import Stack, down
from support import dev_server, eventually


def test_a_limit_is_per_caller_and_says_when_to_retry(project, issuer, advance):
    stack = Stack(
        project("allowances", 'rate_limit = "1/hour"\nallow_anonymous = true'), issuer.env
    )
    advance(3600 - time.time() % 3600 + 600)
    for stack.token in None, issuer.token(), issuer.token(sub="eve"):
        assert stack.call("default").text == "ok"
        assert re.search(r"Retry in (3000|299\d) seconds", stack.call("default").failure)
    advance(3000)
    stack.token = issuer.token()
    assert stack.call("default").text == "ok"

    stack.store.before["count"] = down()
    assert "unavailable" in stack.call("default").failure
    assert stack.call("free").text == "ok"


def test_200_concurrent_calls_against_a_limit_of_50_admit_exactly_50(project, tmp_path):
    eventually(lambda: time.time() % 86_400 < 86_340, 70)  # Not across the window's end.
    with (
        dev_server(project("allowances"), tmp_path / "log") as server,
        ThreadPoolExecutor(200) as pool,
    ):
        texts = [
            *pool.map(lambda _: server.call("limited").result["content"][0]["text"], range(200))
        ]
    assert (texts.count("ok"), sum("Retry in" in text for text in texts)) == (50, 150)
