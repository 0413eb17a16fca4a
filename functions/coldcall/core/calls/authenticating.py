"""Runs the project's `@authenticate` function, which has the last word on who a caller is."""

from coldcall.core.auth.gate import bearer_token
from coldcall.core.auth.refusals import Unauthorized, Unavailable
from coldcall.core.calls import failures, loading
from coldcall.core.calls.turn import Turn
from coldcall.core.manifest.targets import Declared
from coldcall.core.protocol.exchange import Exchange
from coldcall.core.protocol.request import Caller, tenancy
from coldcall.core.services import Services


class Authenticator:
    def __init__(self, services: Services, declared: Declared) -> None:
        self._services, self._declared = services, declared

    def identify(self, authorization: str | None, exchange: Exchange) -> Caller:
        gate = self._services.gate
        if not authorization:
            caller = gate.identify(None, exchange.deadline)  # Only a local run's has a subject.
            return caller if caller.subject is None else self.decide("", caller, exchange)
        token = bearer_token(authorization)
        return self.decide(token, gate.vouch(token, exchange.deadline), exchange)

    def decide(self, token: str, verified: Caller | None, exchange: Exchange) -> Caller:
        services, turn, broke = self._services, Turn(exchange, self._services), False
        try:
            with turn.scope.deadline:
                function = loading.load(services.root, self._declared).subject
                turn.scope.begin(None)
                result = turn.scope.call(function, token, verified)
                turn.require_commit()
            caller = None if result is None else self._checked(result, verified)
        except BaseException as error:  # Not even sys.exit() may take the process with it.
            broke = True
            if isinstance(error, KeyboardInterrupt) and services.attended:
                raise
            services.report(exchange.id)
            failures.unexpected.get([]).append(error)
            raise Unavailable(f"The caller cannot be checked. Request id: {exchange.id}") from None
        finally:
            services.runner().spoiled |= not turn.end(broke)
        if caller is None and not token:
            raise Unauthorized("This server does not admit the caller. For a key, send a token.")
        if caller is None:
            raise Unauthorized("This server does not know the token, or does not admit its holder.")
        return caller

    def _checked(self, result: object, verified: Caller | None) -> Caller:
        if not (isinstance(result, Caller) and isinstance(result.subject, str) and result.subject):
            raise TypeError("@authenticate must return None, or a Caller whose subject is text")
        claims = {name: value for name, value in result.claims.items() if name != "iss"}
        if issuer := verified.claims.get("iss") if verified else self._services.gate.provider:
            claims["iss"] = issuer
        caller = result.replace(scopes=result.scopes, groups=result.groups, claims=claims)
        if not all(isinstance(name, str) for name in (*caller.scopes, *caller.groups)):
            raise TypeError("@authenticate returned a scope or a group that is not text")
        if verified and self._identity(caller) != self._identity(verified):
            raise ValueError(
                "@authenticate changed a verified caller's subject, client or identity claims. "
                "Return verified, or verified.replace(...)"
            )
        return caller

    def _identity(self, caller: Caller) -> object:
        return caller.identity, tenancy(caller.claims, self._services.settings.identity_claims)
