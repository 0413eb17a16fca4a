"""A person's clients, on their own page."""

import time

from coldcall.core.protocol.request import tenancy
from coldcall.core.questions.links import User
from coldcall.core.services import Services
from coldcall.features.login import hosts
from coldcall.features.login.grants import Grants, Held
from coldcall.features.pages.account import Row


class ClientsSection:
    title, verb = "Apps that can use this server as you", "End access"
    note = "An app that you end here loses its access within 15 minutes."

    def __init__(self, services: Services) -> None:
        self._services = services
        self.applies = services.gate.issues_tokens

    def rows(self, user: User, deadline: float) -> list[Row]:
        return [_row(held) for held in self._held(user, deadline)]

    def end(self, user: User, id: str, deadline: float) -> None:
        for held in self._held(user, deadline):
            if held.id == id:
                self._grants(deadline).end(held)

    def _held(self, user: User, deadline: float) -> list[Held]:
        every = self._grants(deadline).of(str(user.subject))
        own = [held for held in every if tenancy(held.grant.claims, user.tenant) == user.tenant]
        return sorted(own, key=lambda held: -held.grant.created)

    def _grants(self, deadline: float) -> Grants:
        assert self._services.data.store
        return Grants(self._services.data.store, self._services.data_keys, deadline)


def _row(held: Held) -> Row:
    grant = held.grant
    place = "your device" if hosts.is_on_device(grant.callback) else hosts.place_of(grant.callback)
    since = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(grant.created))
    scopes = f" Permissions: {', '.join(grant.scope.split())}." if grant.scope else ""
    return Row(held.id, grant.client_name or "An app", f"On {place}, since {since}.{scopes}")
