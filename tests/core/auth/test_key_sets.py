"""Which of the keys that an issuer publishes are trusted, and where they may come from."""

import jwt
import pytest

from servers import private_key, public_jwk


@pytest.fixture
def server(serve, issuer):
    server = serve("identity", env=issuer.env)
    server.token = issuer.token()
    return server


def test_a_key_serves_only_the_algorithm_that_it_names(server, issuer):
    issuer.keys[0]["alg"] = "RS256"
    assert server.call("who").status == 200
    server.token = issuer.token(algorithm="PS256")
    reply = server.call("who")
    assert (reply.status, "not one that its key is for" in reply.body) == (401, True)


def test_a_key_for_encryption_signs_nothing(server, issuer):
    issuer.keys = [public_jwk("one") | {"use": "enc"}, public_jwk("two")]
    assert server.call("who").status == 401


def test_a_key_whose_private_half_is_published_is_no_key(server, issuer):
    whole = jwt.algorithms.RSAAlgorithm.to_jwk(private_key("one"), as_dict=True)
    issuer.keys = [whole | {"kid": "one"}]
    reply = server.call("who")
    assert (reply.status, "holds no public key" in reply.body) == (503, True)


def test_discovery_cannot_lead_to_an_insecure_url(server, issuer):
    issuer.metadata["jwks_uri"] = issuer.url.replace("http", "ftp") + "/keys"
    reply = server.call("who")
    assert (reply.status, "is not an https URL" in reply.body) == (503, True)


@pytest.mark.parametrize("status", [302, 500])
def test_keys_in_a_reply_that_is_no_success_do_not_count(server, issuer, status):
    respond = issuer.respond
    issuer.respond = lambda request: (status, respond(request)[1])
    reply = server.call("who")
    assert (reply.status, f"answered {status}" in reply.body) == (503, True)


def test_a_document_of_more_than_512_kb_is_not_read(server, issuer):
    issuer.keys[0]["padding"] = "x" * 512 * 1024
    assert server.call("who").status == 503


@pytest.mark.parametrize("url", ["http://notlocalhost/mcp", "https:///mcp"])
def test_the_servers_url_must_be_secure_and_not_merely_look_it(serve, issuer, url):
    reply = serve("identity", env=issuer.env | {"COLDCALL_URL": url}).call("who")
    assert (reply.status, "COLDCALL_URL" in reply.body) == (503, True)
