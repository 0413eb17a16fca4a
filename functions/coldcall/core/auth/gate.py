"""From a request's `Authorization` header to its caller."""

import re
from collections.abc import Callable

from coldcall.core.auth.refusals import (
    AuthRefusal,
    InsufficientScope,
    Unauthorized,
    Unavailable,
    no_token,
)
from coldcall.core.clock.refreshing import Unreachable
from coldcall.core.codec import Json
from coldcall.core.manifest.entries import Access
from coldcall.core.protocol.catalog import Denied, Verdict
from coldcall.core.protocol.exchange import Exchange
from coldcall.core.protocol.request import Caller

MAX_TOKEN_LENGTH = 16_384

Identify = Callable[[str | None, Exchange], Caller]
"""A gate, and then the project's `@authenticate` function if it has one."""


class Gate:
    sign_in = True
    """Whether a caller without a subject could get one."""
    has_issuer = False
    """Whether people sign in, and so can do that on the page too."""
    offers_sign_in = False
    """Whether a client that is challenged can have its user sign in."""
    issues_tokens = False
    """Whether the endpoint is the authorization server, whose clients come and go."""
    provider: str | None = None
    """The `iss` of its callers' claims."""

    def identify(self, authorization: str | None, deadline: float) -> Caller:
        raise NotImplementedError

    def vouch(self, token: str, deadline: float) -> Caller | None:
        """None for a token that is not this gate's to judge."""
        return None

    def prepare(self) -> None:
        """Do now what the first request would have to wait for."""

    def document(self, path: str, deadline: float) -> Json | None:
        """What is published at a well-known path."""
        return None

    def security_schemes(self, access: Access) -> list[Json]:
        """How a tool's definition tells a client whether to sign in."""
        return []

    def refusal(self, denial: Denied, caller: Caller) -> AuthRefusal:
        if denial.verdict is Verdict.SIGN_IN:
            return no_token()
        return InsufficientScope(denial.scopes, held=caller.scopes)

    def challenge(self, refusal: AuthRefusal) -> str:
        """The value of `WWW-Authenticate`."""
        parameters = self._directions(refusal)
        if refusal.code != no_token().code:  # RFC 6750, section 3.1
            parameters = {"error": refusal.code, **parameters, "error_description": str(refusal)}
        quoted = [f'{name}="{_quotable(value)}"' for name, value in parameters.items() if value]
        return f"Bearer {', '.join(quoted)}".rstrip()

    def _directions(self, refusal: AuthRefusal) -> dict[str, str]:
        return {"scope": " ".join(sorted(refusal.scopes))}


class FixedGate(Gate):
    """Takes every request to be from one caller."""

    def __init__(self, caller: Caller, sign_in: bool = True) -> None:
        self.caller = caller
        self.sign_in = self.offers_sign_in = sign_in

    def identify(self, authorization: str | None, deadline: float) -> Caller:
        return self.caller


class ShutGate(Gate):
    """Serves nobody, because the settings are incomplete, and says which."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def identify(self, authorization: str | None, deadline: float) -> Caller:
        raise Unavailable(f"This server serves nobody yet: {self._reason}.")

    def vouch(self, token: str, deadline: float) -> Caller:
        return self.identify(token, deadline)


class BearerGate(Gate):
    def __init__(self, allow_anonymous: bool) -> None:
        self._allow_anonymous = allow_anonymous

    def identify(self, authorization: str | None, deadline: float) -> Caller:
        if not authorization:
            if self._allow_anonymous:
                return Caller()
            raise no_token()
        try:
            return self._verify(bearer_token(authorization), deadline)
        except Unreachable as error:
            raise unavailable(error) from None

    def vouch(self, token: str, deadline: float) -> Caller | None:
        try:
            return self.identify(f"Bearer {token}", deadline)
        except Unauthorized:
            if self._is_ours(token):
                raise
            return None

    def _verify(self, token: str, deadline: float) -> Caller:
        raise NotImplementedError

    def _is_ours(self, token: str) -> bool:
        """Whether a token says that it is one of those that this gate checks."""
        return False


def bearer_token(authorization: str) -> str:
    parts = authorization.split() if len(authorization) <= MAX_TOKEN_LENGTH else []
    if len(parts) != 2 or parts[0].lower() != "bearer":
        raise Unauthorized("Authorization must be one Bearer token of at most 16 KB.")
    return parts[1]


def unavailable(error: Unreachable) -> Unavailable:
    return Unavailable(
        f"The keys that check tokens cannot be fetched: {error}. A function in a VPC needs a "
        "route to the issuer and to AWS, such as a NAT gateway."
    )


def _quotable(text: str) -> str:
    return re.sub(r"[^ !#-\[\]-~]", "?", text)
