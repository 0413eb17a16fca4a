"""`ctx.store`. tests/e2e/test_state.py holds DynamoDB and stdio to the same contract."""

import sqlite3

import pytest

from coldcall import Caller
from coldcall.core.auth.gate import FixedGate
from coldcall.core.storage.table import FOR_EVER, StoreError
from coldcall.testing import Client
from coldcall.tooling.local.sqlite import LocalStore
from support import REPOSITORY
from user_store_contract import SharedUserStoreContract

TENANTS = 'identity_claims = ["org"]'


def person(subject="ada", client="one", **claims):
    return Caller(subject, client, claims={"iss": "https://a.example", "org": "x"} | claims)


@pytest.fixture
def data(tmp_path):
    return LocalStore(tmp_path)


@pytest.fixture
def keeper(serve, data):
    return lambda caller=None: serve(
        "keeper", TENANTS, data=data, gate=FixedGate(caller or person())
    )


def use(server, method, *arguments):
    return server.call("store", {"method": method, "arguments": arguments})


class TestThroughTheHandler(SharedUserStoreContract):
    @pytest.fixture
    def call(self, keeper):
        server = keeper()
        return lambda name, arguments: server.call(name, arguments).result


def test_the_test_client_has_a_store_that_its_worker_sees(project):
    client = Client(project("keeper", TENANTS), caller=person())
    client.call("store", method="put", arguments=["note", "hello"])
    assert client.call("later").text == "hello"
    client.caller = person("bob")
    assert client.call("later").text == "None"


def test_a_user_is_one_issuer_subject_and_tenant_through_any_client(keeper):
    use(keeper(), "put", "note", "mine")
    assert use(keeper(person(client="two")), "get", "note").value == {"value": "mine"}
    for other in person("bob"), person(org="y"), person(iss="https://b.example"):
        server = keeper(other)
        assert use(server, "keys").value == {"value": []}
        assert use(server, "get", "note").value == {"value": None}


def test_a_caller_with_no_identity_is_told_so(serve, data):
    assert "needs a caller who has signed in" in use(serve("keeper", data=data), "keys").failure


def test_a_resource_that_reads_the_store_is_not_for_a_shared_cache(keeper):
    result = keeper().rpc("resources/read", {"uri": "mine://note"}).result
    assert (result["ttlMs"], result["cacheScope"]) == (0, "private")


def test_what_json_would_change_is_refused(keeper):
    server = keeper()
    for which in range(7):
        assert "would not come back as it is" in server.call("inexact", {"which": which}).failure
    assert use(server, "keys").value == {"value": []}


def test_only_live_keys_count_towards_the_limit(keeper, monkeypatch, advance):
    monkeypatch.setattr("coldcall.features.state.values.MAX_KEYS", 3)
    server = keeper()
    for arguments in ("a", 1), ("b", 1), ("c", 1, 60), ("a", 2):
        assert use(server, "put", *arguments).value
    for make_room in lambda: advance(62), lambda: use(server, "delete", "a"):
        assert "at most 3 keys" in use(server, "put", f"new {make_room}", 1).failure
        make_room()
        assert use(server, "put", f"new {make_room}", 1).value


def test_a_table_that_is_down_is_an_error_and_not_an_empty_value(keeper, data, monkeypatch):
    def fail(*arguments):
        raise StoreError from sqlite3.Error()

    monkeypatch.setattr(data, "write", fail)
    assert "may or may not have been stored" in use(keeper(), "put", "k", 1).failure
    monkeypatch.setattr(data, "read", fail)
    assert "unavailable" in use(keeper(), "get", "k").failure


def test_a_value_in_format_1_opens(keeper, data):
    key = "user#982c2f9e71df354525a6c3c60fe5f63cbf624b59fb9539e267f5ad935c619613/"
    key += "56f49ec1ed98a59c#value#cart"
    data.write(key, (REPOSITORY / "tests/formats/value-1.json").read_bytes(), FOR_EVER, 0)
    assert keeper().call("append", {"key": "cart", "item": 3}).value == {"value": [1, 2, 3]}
