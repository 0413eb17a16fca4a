"""A person's subscriptions, on their own page."""

from urllib.parse import urlsplit

from coldcall.core.questions.links import User
from coldcall.core.services import Services
from coldcall.features.events import subscriptions
from coldcall.features.events.subscriptions import Register, Subscription
from coldcall.features.pages.account import Row


class SubscriptionsSection:
    title, verb, applies = "Events that are sent to your apps", "Stop", True
    note = "An app that still has access can subscribe again."

    def __init__(self, services: Services) -> None:
        self._services = services

    def rows(self, user: User, deadline: float) -> list[Row]:
        own = self._own(user, deadline)
        return [Row(each.id, each.event, f"To {urlsplit(each.url).hostname}") for each in own]

    def end(self, user: User, id: str, deadline: float) -> None:
        assert self._services.data.store
        for each in self._own(user, deadline):
            if each.id == id:
                subscriptions.end(self._services.data.store, each.key)

    def _own(self, user: User, deadline: float) -> list[Subscription]:
        store, names = self._services.data.store, self._services.settings.identity_claims
        assert store
        return Register(store, self._services.data_keys, deadline).of_user(user, names)
