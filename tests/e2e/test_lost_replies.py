"""A change reaches the emulator's DynamoDB, its reply is lost, and botocore sends it again."""

import os
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from coldcall.core.aws import clients
from coldcall.core.storage.dynamodb import AwsStore
from coldcall.core.storage.table import Item
from servers import Loopback
from store_contract import LATER
from support import REPOSITORY, Endpoint, copy_project


class Lossy(Loopback):
    """Passes requests on, and loses the reply to the next one once `lose` has been called."""

    def __init__(self, url):
        super().__init__()
        self._address, self._losses = urlsplit(url).netloc, []

    def lose(self, meanwhile=lambda: None):
        self._losses.append(meanwhile)

    def respond(self, request):
        onward = HTTPConnection(self._address)
        onward.request("POST", request.path, request.body, dict(request.headers))
        with onward.getresponse() as reply:
            answer = reply.status, reply.read(), {"x-amzn-RequestId": "1"}
        onward.close()
        if not self._losses:
            return answer
        self._losses.pop()()
        return None


@pytest.fixture
def network(aws):
    with Lossy(aws.url) as lossy:
        os.environ["AWS_ENDPOINT_URL"] = lossy.url
        clients.client.cache_clear()
        clients.client("dynamodb")
        yield lossy
    clients.client.cache_clear()


@pytest.fixture
def store(aws, network):
    return AwsStore(aws.table(), "no queue")


@pytest.mark.parametrize("others", [0, 1, 31])
@pytest.mark.parametrize("version", [0, 1])
def test_a_writer_knows_its_own_write_though_others_have_followed(store, network, version, others):
    def follow():
        for number in range(version + 1, version + 1 + others):
            store.write("k", b"theirs", LATER, number)

    if version:
        store.write("k", b"first", LATER, 0)
    network.lose(follow)
    assert store.write("k", b"ours", LATER, version)
    assert store.read("k") == Item(version + 1 + others, b"theirs" if others else b"ours")


def test_a_writer_does_not_take_the_same_bytes_from_another_for_its_own(store, network):
    assert store.write("used", b"1", LATER, 0)
    network.lose()
    assert not store.write("used", b"1", LATER, 0)


@pytest.mark.parametrize(("limit", "others"), [(1, 0), (5, 0), (5, 2), (5, 4)])
def test_a_count_is_made_once(store, network, limit, others):
    network.lose(lambda: [store.count("n", limit, LATER) for _ in range(others)])
    assert store.count("n", limit, LATER)
    assert sum(store.count("n", limit, LATER) for _ in range(6)) == limit - 1 - others


def test_a_count_is_taken_back_once(store, network):
    assert all(store.count("n", 3, LATER) for _ in range(3))
    network.lose()
    store.uncount("n")
    assert sum(store.count("n", 3, LATER) for _ in range(3)) == 1


def test_the_one_call_that_a_limit_allows_runs(store, network, tmp_path):
    root = copy_project(REPOSITORY / "tests/e2e/projects/once_a_day", tmp_path)
    server = Endpoint(root, store=store)
    network.lose()
    assert server.call("daily").text == "ran"
    assert "Rate limit reached" in server.call("daily").failure
