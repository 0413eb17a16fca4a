"""Nobody gets in because a source of keys fails, and all is well once it is back."""

import pytest

from coldcall.core.aws import clients
from outages import during
from servers import FAULTS

pytestmark = pytest.mark.parametrize("fault", FAULTS)


def test_the_key_server(serve, issuer, advance, fault):
    server = serve("rules", env=issuer.env)
    server.token = issuer.token(exp=2**32)
    assert during(issuer, fault, server, "plain").status == 503
    advance(2)
    assert server.call("plain").text == "ran"
    advance(400)
    assert during(issuer, fault, server, "plain").text == "ran"


def test_secrets_manager_for_the_key(serve, secrets_manager, advance, fault):
    secrets_manager.put("key", "right")
    clients.client("secretsmanager")
    server = serve("rules", env={"COLDCALL_AUTH": "key", "COLDCALL_KEY_SECRET_ID": "key"})
    server.token = "right"
    assert during(secrets_manager, fault, server, "plain").status == 503
    advance(2)
    assert server.call("plain").text == "ran"
