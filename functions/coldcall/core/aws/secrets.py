"""Secrets Manager: the tools' secrets, and the stack's own rotating keys."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any

from coldcall.core.aws import clients
from coldcall.core.clock.ageing import NEVER, Moment
from coldcall.core.clock.timeouts import within
from coldcall.core.secrets import MissingSecret

CACHE_SECONDS = 300
OVERLAP_SECONDS = 86_400
"""How long what a key has sealed can be opened after the key has been replaced."""
_KEY_REQUEST_SECONDS = 4


class ManagedSecrets:
    def __init__(self, prefix: str, mapped: Mapping[str, str]) -> None:
        self._prefix = prefix
        self._mapped = mapped
        self._cached: dict[str, tuple[Moment, str]] = {}

    def get(self, name: str, fresh: bool) -> str:
        fetched, value = self._cached.get(name, (NEVER, ""))
        if fresh or fetched.age > CACHE_SECONDS:
            fetched, value = Moment.now(), self._read(name)
            self._cached[name] = fetched, value
        return value

    def _read(self, name: str) -> str:
        secret_id = self._mapped.get(name, self._prefix + name)
        try:
            found = clients.client("secretsmanager").get_secret_value(SecretId=secret_id)
        except Exception as error:
            if _is_missing(error):
                remedy = "Create it under the stack's SecretsPrefix"
                raise MissingSecret(f"the secret {name!r} does not exist. {remedy}") from error
            raise
        value: str | bytes = found.get("SecretString") or found["SecretBinary"]
        return value if isinstance(value, str) else value.decode()


def rotating_keys(secret_id: str, overlap_seconds: float) -> list[str]:
    return [each["SecretString"].strip() for each in recent_versions(secret_id, overlap_seconds)]


def recent_versions(secret_id: str, overlap_seconds: float) -> list[Any]:
    """The current one and, during the overlap, the one before it."""
    current = version_of(secret_id)
    versions = [current]
    if time.time() - current["CreatedDate"].timestamp() < overlap_seconds:
        try:
            versions.append(version_of(secret_id, VersionStage="AWSPREVIOUS"))
        except Exception as error:
            if not _is_missing(error):
                raise
    return versions


def version_of(secret_id: str, **which: str) -> Any:
    read = clients.client("secretsmanager").get_secret_value
    return within(_KEY_REQUEST_SECONDS, partial(read, SecretId=secret_id, **which))


def _is_missing(error: Exception) -> bool:
    return clients.error_code(error) == "ResourceNotFoundException"
