"""Who is at the page. Nothing of a link is shown until the visitor is known to be its user."""

import secrets
from typing import Any

from coldcall.core.auth.key import KeyGate
from coldcall.core.auth.refusals import Unauthorized
from coldcall.core.manifest.settings import Settings
from coldcall.core.protocol.exchange import Exchange
from coldcall.core.protocol.request import Caller
from coldcall.core.questions.links import Link, User
from coldcall.core.transport.gateway import HttpResponse
from coldcall.features.pages import forms, views
from coldcall.features.pages.sign_in import SignIn
from coldcall.features.pages.visit import BrowserVisit

_KEY_FIELD = "coldcall.secret"


class Visitor:
    """For the length of one request."""

    visit: BrowserVisit

    def __init__(
        self, door: SignIn | KeyGate | None, settings: Settings, exchange: Exchange
    ) -> None:
        self._door, self._settings, self._exchange = door, settings, exchange
        self.about: dict[str, Any] = views.NOBODY | {"server": settings.name}
        """What they may be shown beside a page."""
        self.typed: forms.Typed = {}

    def notice(self, name: str, detail: str = "") -> HttpResponse:
        """It gives back what was typed, unless that has been saved or declined."""
        self._exchange.outcome = name
        typed = {} if name in ("answered", "declined", "cross_site") else self.typed
        unsaved = {key: typed[key] for key in typed if not key.startswith("coldcall.")}
        return views.notice(name, detail, unsaved, **self.about)

    def admit(self, link: Link, has_begun: bool) -> HttpResponse | None:
        """What its user `has_begun` in this browser, they can finish after their session."""
        visit, door = self.visit, self._door
        if link.user.issuer is not None and not isinstance(door, SignIn):  # Auth has changed.
            return self.notice("expired")
        if door and link.user.subject is not None:
            user = visit.last_user if has_begun else visit.user
            if user is None or visit.query("switch") or _KEY_FIELD in self.typed:
                return self._challenge(door, link)
            self._exchange.caller = self._exchange.caller._replace(subject=user.subject)
            self.about["account"] = visit.account
            if user != link.user:
                return self.notice("wrong_user")
            self.about["proof"] = visit.proof(link.id)
        self.about["asker"] = self._exchange.asker = link.asker
        return None

    def has_proof(self, proof: str) -> bool:
        sent = self.typed.get("coldcall.proof", [""])[0]
        return secrets.compare_digest(sent.encode(), proof.encode())

    def signed_in(self, caller: Caller, account: str) -> HttpResponse:
        user = User.of(caller, self._settings.identity_claims)
        self.visit.sign_in(user, account, float(caller.claims.get("exp", "inf")))
        self._exchange.caller, self._exchange.outcome = caller, "signed_in"
        return views.redirect(self.about["link"])

    def _challenge(self, door: SignIn | KeyGate, link: Link) -> HttpResponse:
        """A model that can browse has neither the user's password nor the server's key."""
        visit, self._exchange.outcome = self.visit, "sign_in"
        if isinstance(door, KeyGate) and _KEY_FIELD in self.typed:
            key = self.typed[_KEY_FIELD][0].strip().removeprefix("Bearer ")
            try:
                return self.signed_in(door.identify(f"Bearer {key}", visit.deadline), "")
            except Unauthorized:
                self._exchange.outcome = "refused_sign_in"
                return views.page("key", 403, **self.about, refused=True)
        if self.typed:
            return self.notice("signed_out")
        if isinstance(door, KeyGate):
            return views.page("key", 200, **self.about, refused=False)
        flow = visit.set_out(link.id, callback="callback")
        return views.redirect(door.url(flow, visit.deadline, bool(visit.query("switch"))))
