"""Chooses the gate that the environment asks for."""

from coldcall.core.auth.gate import FixedGate, Gate, ShutGate
from coldcall.core.clock.refreshing import Refreshing
from coldcall.core.environment import Environment
from coldcall.core.manifest.document import Manifest
from coldcall.core.protocol.request import Caller


def gate_for(
    environment: Environment, manifest: Manifest, keys: Refreshing[list[str]] | None
) -> Gate:
    match environment.auth:
        case "none":
            return FixedGate(Caller(), sign_in=False)
        case "key" if keys or manifest.authenticator:
            from coldcall.core.auth.key import KeyGate  # Only this mode pays for loading OpenSSL.

            caller = Caller(
                environment.key_subject, None, environment.key_scopes, environment.key_groups
            )
            return KeyGate(keys or Refreshing(list), caller, manifest.settings.allow_anonymous)
        case "key":
            return ShutGate("COLDCALL_AUTH=key needs COLDCALL_KEY_SECRET_ID or COLDCALL_KEY")
        case "oauth":
            return _oauth_gate(environment, manifest)
    return ShutGate("COLDCALL_AUTH must be cognito, login, oauth, key or none")


def _oauth_gate(environment: Environment, manifest: Manifest) -> Gate:
    from coldcall.core.auth.oauth import OAuthGate  # Each mode pays for its own gate.
    from coldcall.core.protocol.urls import is_secure

    urls = {"ISSUER": environment.issuer, "URL": environment.url}
    urls |= {"JWKS_URL": environment.jwks_url} if environment.jwks_url else {}
    for name, url in urls.items():
        if not is_secure(url):
            return ShutGate(f"COLDCALL_AUTH=oauth needs COLDCALL_{name} to be an https URL")
    return OAuthGate(environment, manifest)
