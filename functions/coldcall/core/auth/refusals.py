"""The three ways in which credentials fall short."""

from collections.abc import Set


class AuthRefusal(Exception):
    """Its text goes to the client, so it never holds a token or a key."""

    code: str
    """OAuth's name for it."""
    scopes: frozenset[str] = frozenset()


class Unauthorized(AuthRefusal):
    def __init__(self, reason: str, code: str = "invalid_token") -> None:
        super().__init__(reason)
        self.code = code


class InsufficientScope(AuthRefusal):
    code = "insufficient_scope"

    def __init__(self, scopes: frozenset[str], held: Set[str]) -> None:
        """A client asks for just what the challenge names, so that names what it `held` too."""
        super().__init__(f"This needs the scopes: {' '.join(sorted(scopes))}.")
        self.scopes = scopes.union(held)


class Unavailable(AuthRefusal):
    """No credentials can be checked. Signing in again would not help, so this is not a 401."""

    code = "temporarily_unavailable"


def no_token() -> Unauthorized:
    return Unauthorized("Sign in, and send the access token as a Bearer token.", "unauthorized")
