"""The store on disk keeps the contract of the table and the queue."""

import pytest

from coldcall.tooling.local.sqlite import LocalStore
from store_contract import StoreContract


class TestLocalStore(StoreContract):
    @pytest.fixture
    def store(self, tmp_path):
        return LocalStore(tmp_path / "store")

    @pytest.fixture
    def receive(self, store):
        return lambda: store.receive(60)[1]
