"""Gives a tool its user's token: from the vault, refreshed, or after asking the user to connect."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from coldcall.core.api.context import Context, Inside
from coldcall.core.clock.deadline import uninterrupted
from coldcall.core.protocol.errors import ToolError
from coldcall.core.questions import elicitation, links
from coldcall.core.questions.by_link import referral
from coldcall.core.questions.links import Conversation, Link, User
from coldcall.core.questions.replay import digest
from coldcall.core.services import Services
from coldcall.core.storage.table import StoreError, persistently
from coldcall.features.connections.api import Connection
from coldcall.features.connections.vault import Kept, Vault

_EARLY_SECONDS = 30
_REFRESH_SECONDS = 8
_LEAST_REFRESH_SECONDS = 1.5
_LONGEST_LEASE_SECONDS = 28
_POLL_SECONDS = 0.1
SIGN_IN_SECONDS = 20
"""A client that opens a URL calls again at once, while its user is still signing in there."""


class Accounts:
    def __init__(self, services: Services, given: Mapping[str, str] | None = None) -> None:
        """`given` has the tokens that a test has supplied, by the name of their connection."""
        self.data, self.keys, self.links = services.data, services.data_keys, services.table
        self.settings, self.given = services.settings, dict(given or {})

    def token(self, service: Connection, ctx: Context) -> str:
        token = self.given.get(service.name) or self._usable(service, ctx)
        if token is None:
            self._ask(service, ctx, wait=True)
        while (token := token or self._usable(service, ctx)) is None:
            self._ask(service, ctx, wait=False)  # Earlier rounds' answers are used up first.
        return token

    def forget(self, service: Connection, ctx: Context) -> None:
        self.given.pop(service.name, None)
        with self._vault(service, ctx) as vault:
            vault.erase()

    def distrust(self, service: Connection, ctx: Context, token: str) -> None:
        """The service has refused this token, so the next one is refreshed or asked for."""
        with self._vault(service, ctx) as vault:
            if (kept := vault.read()) and kept.access == token and not kept.refreshing:
                vault.write(kept._replace(expires=0))

    def _usable(self, service: Connection, ctx: Context) -> str | None:
        """Providers replace a refresh token as it is used, so only one instance may use it."""
        with self._vault(service, ctx) as vault:
            while (kept := vault.read()) and set(service.scopes) <= set(kept.scopes):
                if kept.lasts(_EARLY_SECONDS) or not kept.refresh:
                    return kept.access if kept.lasts(0) else None
                if _seconds_to_refresh(ctx) < _LEAST_REFRESH_SECONDS:  # Its reply could be lost.
                    if kept.lasts(0):
                        return kept.access
                    raise ToolError(f"Too little time is left to renew access to {service.name}.")
                if kept.refreshing < time.time():
                    left = min(
                        Inside(ctx).request.cutoff - time.monotonic(), _LONGEST_LEASE_SECONDS
                    )
                    if ours := vault.write(kept._replace(refreshing=time.time() + left + 1)):
                        return _refresh(service, ctx, vault, ours)
                elif kept.lasts(0):
                    return kept.access
                elif token := _refreshed_by_another(vault, kept):
                    return token
        return None

    def _ask(self, service: Connection, ctx: Context, wait: bool) -> None:
        request, replay, user = Inside(ctx).request, Inside(ctx).replay, self._user(service, ctx)
        if not request.channel.pages or replay is None:
            raise ToolError(
                f"The user has not connected {service.name}, and no page is served here to do "
                "that on. Locally, connect under coldcall dev. On AWS, run coldcall doctor."
            )
        need = f"The user must connect their {service.name} account."
        declined = ToolError(f"The user chose not to connect {service.name}.")
        with self.links.using(request) as store:
            asker = request.entry.name if request.entry else ""
            about = [list(user), ctx.caller.client_id, asker, service._asdict()]
            conversation = Conversation(store, digest(["connect", *about]))
            latest = conversation.latest()
            if latest and not latest.is_open and conversation.take(latest):
                raise declined
            link = Link.new(user, asker, self.settings.state_seconds, {"connect": {}})
            link = conversation.offer(link._replace(provider=service._asdict()))
        url = request.channel.pages + link.id
        question = elicitation.visit(need, url)._replace(note={"connects": True})
        if not replay.can_put(question):
            raise ToolError(referral(need, url).instructions)
        if not replay.ask(question, None):
            raise declined
        if wait:
            with self.links.using(request):
                opens = replay.client_takes("elicit_url")
                conversation.wait(link, request, SIGN_IN_SECONDS if opens else links.WAIT_SECONDS)

    @contextmanager
    def _vault(self, service: Connection, ctx: Context) -> Iterator[Vault]:
        user, request = self._user(service, ctx), Inside(ctx).request
        with self.data.using(request) as store:
            yield Vault(store, self.keys, user, service, request.deadline)

    def _user(self, service: Connection, ctx: Context) -> User:
        if ctx.caller.subject is None:
            raise ToolError(f"Only a caller who has signed in can connect {service.name}.")
        return User.of(ctx.caller, self.settings.identity_claims)


def _seconds_to_refresh(ctx: Context) -> float:
    """Past the call's deadline if need be, with time left to store the answer."""
    return min(_REFRESH_SECONDS, Inside(ctx).request.cutoff - time.monotonic() - 0.3)


def _refreshed_by_another(vault: Vault, before: Kept) -> str | None:
    """Its token serves however soon it expires, or each of those who wait would refresh again."""
    time.sleep(_POLL_SECONDS)
    now = vault.read()
    return now.access if now and now.access != before.access else None


def _refresh(service: Connection, ctx: Context, vault: Vault, kept: Kept) -> str | None:
    from coldcall.features.connections import oauth  # Authlib is paid for by the first refresh.

    outcome, token = kept._replace(refreshing=0), kept.access if kept.lasts(0) else None
    try:
        secret = ctx.secret(service.secret).strip() if service.secret else None
        client = oauth.OAuthClient("", service.token_url, service.client_id, secret)
        seconds = _seconds_to_refresh(ctx)
        with uninterrupted():  # Between these two lines, the only good refresh token is ours.
            new = client.refresh(kept.refresh or "", seconds)
            fresh = outcome._replace(access=new.access, refresh=new.refresh, expires=new.expires)
            end = min(Inside(ctx).request.cutoff, time.monotonic() + kept.refreshing - time.time())
            persistently(lambda: vault.write(fresh), end)
        return new.access
    except StoreError:
        raise  # The lease stays, since the token in the table has been spent.
    except oauth.GrantRefused:
        vault.write(outcome._replace(access="", refresh=None, expires=0))
        return None
    except Exception as error:
        with suppress(Exception):
            vault.write(outcome)
        if not isinstance(error, oauth.ProviderFailed):
            raise
        if token:
            return token
        raise ToolError(
            f"{service.name} did not renew the user's access: {error}. The account is still "
            "connected. The call stopped there, so check what it did and try again shortly."
        ) from None
