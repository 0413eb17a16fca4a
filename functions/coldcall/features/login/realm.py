"""What the parts of the authorization server share: the provider, the table, and who gets in."""

from functools import cached_property

from coldcall.core import codec
from coldcall.core.auth.refusals import Unauthorized
from coldcall.core.auth.tokens import values_of
from coldcall.core.codec import Json
from coldcall.core.protocol.errors import ToolError
from coldcall.core.protocol.exchange import Exchange
from coldcall.core.protocol.request import Caller
from coldcall.core.services import Services
from coldcall.core.storage.table import Store
from coldcall.features.login.gate import GITHUB, LoginGate
from coldcall.features.login.github import GitHub
from coldcall.features.login.grants import Grants
from coldcall.features.login.openid import OpenId

_ROOM_BYTES = 2000
"""For each of a token's claims and its groups. The gateway takes 10 KB of headers in all."""
_NEEDED = {"iss", "sub", "email", "email_verified", "hd", "tid", "oid", "name", "username"}


class Realm:
    def __init__(self, services: Services) -> None:
        assert isinstance(services.gate, LoginGate)
        self.services, self.gate = services, services.gate
        self.provider = (GitHub if self.gate.provider == GITHUB else OpenId)(services)

    @property
    def store(self) -> Store:
        if self.services.data.store is None:
            raise ToolError(self.services.data.absence)
        return self.services.data.store

    def grants(self, deadline: float) -> Grants:
        return Grants(self.store, self.services.data_keys, deadline)

    def scope(self, asked: str | None) -> str:
        """Those that the project names. Clients ask for others out of habit, as `openid`."""
        prefix, known = f"{self.services.environment.url}/", self.known_scopes
        names = (name.removeprefix(prefix) for name in (asked or "").split())
        return " ".join(dict.fromkeys(name for name in names if name in known))

    @cached_property
    def known_scopes(self) -> set[str]:
        return {*self.services.manifest.scopes, *self.gate.login_scopes}

    def caller(self, claims: Json, client: str | None = None, scope: str = "") -> Caller:
        """It must fit a token. A person in very many groups keeps those that the project names."""
        settings = self.services.settings
        groups = {group for name in settings.group_claims for group in values_of(claims, name)}
        if len(codec.dumps(sorted(groups))) > _ROOM_BYTES:
            groups &= self._named_groups
        if len(codec.dumps(claims)) > _ROOM_BYTES:
            tenancy = {n for name in settings.identity_claims for n in (name, name.split(".")[0])}
            claims = {name: claims[name] for name in claims.keys() & (_NEEDED | tenancy)}
        return Caller(claims["sub"], client, frozenset(scope.split()), frozenset(groups), claims)

    def admit(self, caller: Caller, exchange: Exchange) -> Caller:
        """Raises `Unauthorized` for a person who may not enter."""
        exchange.caller = caller
        if caller.claims["iss"] != self.gate.provider:
            raise Unauthorized("The login was at a provider that is no longer used.")
        if not self.gate.allows(caller):
            if caller.email is None:
                raise Unauthorized("The provider gives no verified address for this account.")
            raise Unauthorized(f"{caller.email} is not among those whom this server admits.")
        admitted = self.services.admit(caller, exchange)
        required = self.services.environment.required_groups
        if required and required.isdisjoint(admitted.groups):
            raise Unauthorized("This account is in none of the groups that this server admits.")
        return admitted

    @cached_property
    def _named_groups(self) -> set[str]:
        entries = self.services.manifest.entries()
        named = {group for entry in entries for group in entry.policy.access.groups}
        return named | self.services.environment.required_groups
