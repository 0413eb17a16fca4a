"""An address counts only if the token says that it is verified."""

import pytest

from coldcall.tooling.local.events import LambdaContext, queue_event
from coldcall.tooling.local.sqlite import LocalStore
from support import META

TASKS = {"capabilities": {"extensions": {META + "tasks": {}}}}
ADA = "ada@example.com"


@pytest.mark.parametrize(
    ("email", "verified", "expected"),
    [
        *[(ADA, verified, ADA) for verified in (True, "true")],
        *[(ADA, verified, None) for verified in (False, "false", None, 1, ["true"])],
        *[(email, True, None) for email in (None, "", [ADA])],
    ],
)
def test_a_call_and_a_task_see_only_a_verified_address(
    serve, issuer, tmp_path, email, verified, expected
):
    store = LocalStore(tmp_path)
    server = serve("addressed", env=issuer.env, store=store)
    server.token = issuer.token(email=email, email_verified=verified)
    assert server.call("address").text == repr(expected)

    task = server.call("address_later", **TASKS).result["taskId"]
    server.application.handle(queue_event("m", store.receive(60)[1]), LambdaContext(30))
    done = server.rpc("tasks/get", {"taskId": task}, **TASKS).result
    assert done["result"]["content"][0]["text"] == repr(expected)
