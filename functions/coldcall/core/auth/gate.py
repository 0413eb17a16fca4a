"""From a request's `Authorization` header to its caller."""

import re

from coldcall.core.auth.refusals import (
    AuthRefusal,
    InsufficientScope,
    Unauthorized,
    Unavailable,
    no_token,
)
from coldcall.core.clock.refreshing import Unreachable
from coldcall.core.codec import Json
from coldcall.core.protocol.catalog import Denied, Verdict
from coldcall.core.protocol.request import Caller

MAX_TOKEN_LENGTH = 16_384


class Gate:
    sign_in = True
    """Whether a caller without a subject could get one."""
    has_issuer = False
    """Whether people sign in, and so can do that on the page too."""

    def identify(self, authorization: str | None, deadline: float) -> Caller:
        raise NotImplementedError

    def prepare(self) -> None:
        """Do now what the first request would have to wait for."""

    def document(self, path: str, deadline: float) -> Json | None:
        """What is published at a well-known path."""
        return None

    def refusal(self, denial: Denied) -> AuthRefusal:
        return no_token() if denial.verdict is Verdict.SIGN_IN else InsufficientScope(denial.scopes)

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
        self.sign_in = sign_in

    def identify(self, authorization: str | None, deadline: float) -> Caller:
        return self.caller


class ShutGate(Gate):
    """Serves nobody, because the settings are incomplete, and says which."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def identify(self, authorization: str | None, deadline: float) -> Caller:
        raise Unavailable(f"This server serves nobody yet: {self._reason}.")


class BearerGate(Gate):
    def __init__(self, allow_anonymous: bool) -> None:
        self._allow_anonymous = allow_anonymous

    def identify(self, authorization: str | None, deadline: float) -> Caller:
        if not authorization:
            if self._allow_anonymous:
                return Caller()
            raise no_token()
        parts = authorization.split() if len(authorization) <= MAX_TOKEN_LENGTH else []
        if len(parts) != 2 or parts[0].lower() != "bearer":
            raise Unauthorized("Authorization must be one Bearer token of at most 16 KB.")
        try:
            return self._verify(parts[1], deadline)
        except Unreachable as error:
            raise unavailable(error) from None

    def _verify(self, token: str, deadline: float) -> Caller:
        raise NotImplementedError


def unavailable(error: Unreachable) -> Unavailable:
    return Unavailable(
        f"The keys that check tokens cannot be fetched: {error}. A function in a VPC needs a "
        "route to the issuer and to AWS, such as a NAT gateway."
    )


def _quotable(text: str) -> str:
    return re.sub(r"[^ !#-\[\]-~]", "?", text)
