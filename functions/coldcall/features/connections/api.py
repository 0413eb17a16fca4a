"""`connection(...)`: a user's own account at another service."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from coldcall.core.api.context import Context, Inside
from coldcall.core.api.declarations import declare


class Connection(NamedTuple):
    name: str
    authorize_url: str
    token_url: str
    client_id: str
    secret: str | None
    """The name of the client's secret, and never its value."""
    scopes: Sequence[str]

    def token(self, ctx: Context) -> str:
        """This user's access token. If there is none, the user is asked to connect."""
        return str(_accounts(ctx).token(self, ctx))

    def forget(self, ctx: Context) -> None:
        """Delete this user's tokens. The service is not told."""
        _accounts(ctx).forget(self, ctx)

    def distrust(self, ctx: Context, token: str) -> None:
        """The service has refused this token, so the next one is renewed or asked for."""
        _accounts(ctx).distrust(self, ctx, token)


def _accounts(ctx: Context) -> Any:
    return Inside(ctx).services.part("accounts")


def connection(
    name: str,
    *,
    authorize_url: str,
    token_url: str,
    client_id: str,
    secret: str | None = None,
    scopes: Sequence[str] = (),
) -> Connection:
    """Declare a service that each user signs in to by OAuth, for tools to act as them there."""
    made = Connection(name, authorize_url, token_url, client_id, secret, scopes)
    declare("connection", made, {"name": name}, "")
    return made
