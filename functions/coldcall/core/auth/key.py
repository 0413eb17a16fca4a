"""One fixed key, for clients that can only send a header."""

import hmac

from coldcall.core.auth.gate import BearerGate
from coldcall.core.auth.refusals import Unauthorized
from coldcall.core.clock.refreshing import Refreshing
from coldcall.core.protocol.request import Caller


class KeyGate(BearerGate):
    def __init__(self, keys: Refreshing[list[str]], caller: Caller, allow_anonymous: bool) -> None:
        super().__init__(allow_anonymous)
        self._keys = keys
        self._caller = caller

    def _verify(self, token: str, deadline: float) -> Caller:
        given = token.encode(errors="surrogatepass")
        for keys in self._keys.versions(deadline):
            if any(hmac.compare_digest(given, key.encode()) for key in keys):
                return self._caller
        raise Unauthorized("The token is not this server's key.")
