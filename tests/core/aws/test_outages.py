"""A failing AWS service fails only the calls that need it, and only while it fails."""

import os

import pytest

from coldcall.core.aws import clients
from outages import during
from servers import FAULTS, Loopback

pytestmark = pytest.mark.parametrize("fault", FAULTS)


def test_secrets_manager_for_a_tool(serve, secrets_manager, fault):
    secrets_manager.put("s/word", "ran")
    clients.client("secretsmanager")
    server = serve("dependent", env={"COLDCALL_SECRETS_PREFIX": "s/"})
    assert "Request id" in during(secrets_manager, fault, server, "secret").failure
    assert server.call("secret").text == "ran"


@pytest.fixture
def aws():
    """Any service of AWS, with nothing in it."""
    with Loopback(lambda request: (200, b"", {"x-amzn-RequestId": "1"})) as service:
        os.environ["AWS_ENDPOINT_URL"] = service.url
        clients.client.cache_clear()
        yield service
    clients.client.cache_clear()


def test_dynamodb(serve, aws, fault):
    clients.client("dynamodb")
    server = serve("dependent", env={"COLDCALL_TABLE": "t", "COLDCALL_QUEUE_URL": aws.url})
    for name in "limited", "job":
        assert "Request id" in during(aws, fault, server, name).failure
    assert during(aws, fault, server, "plain").text == "ran"
    assert server.call("limited").text == "ran"


def test_the_table_of_lasting_data(serve, aws, fault):
    clients.client("dynamodb")
    env = {"COLDCALL_AUTH": "key", "COLDCALL_KEY": "k" * 32, "COLDCALL_DATA_TABLE": "t"}
    server = serve("dependent", env=env)
    server.token = env["COLDCALL_KEY"]
    assert "Request id" in during(aws, fault, server, "remember").failure
    assert server.call("remember").text == "ran"


def test_the_bucket(serve, aws, fault):
    clients.client("s3")
    server = serve("dependent", env={"COLDCALL_BUCKET": "files", "COLDCALL_FILES_URL": "/files/"})
    link = server.call("hand_over").text
    assert during(aws, fault, server, "hand_over").failure
    if fault in ("slow", "down", "error"):  # The rest are in a body, which a HEAD has not.
        assert during(aws, fault, server, link).status == 500
    assert during(aws, fault, server, "plain").text == "ran"
    assert server.get(link).status == 302
