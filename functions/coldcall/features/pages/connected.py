"""A person's connected accounts, on their own page."""

from coldcall.core.questions.links import User
from coldcall.core.services import Services
from coldcall.core.storage.table import Store
from coldcall.features.connections import vault
from coldcall.features.pages.account import Row


class ConnectionsSection:
    title, verb = "Connected accounts", "Disconnect"
    note = "This server then forgets its tokens. You can also withdraw them at the service."

    def __init__(self, services: Services) -> None:
        self._data = services.data
        self.applies = "connections" in services.manifest.data

    def rows(self, user: User, deadline: float) -> list[Row]:
        return [Row(name, name, "") for name in vault.keys_of(self._store, user)]

    def end(self, user: User, id: str, deadline: float) -> None:
        if key := vault.keys_of(self._store, user).get(id):
            self._store.delete(key)

    @property
    def _store(self) -> Store:
        assert self._data.store
        return self._data.store
