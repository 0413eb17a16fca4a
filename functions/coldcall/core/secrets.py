"""Where `ctx.secret` looks when there is no Secrets Manager."""

import re
from collections.abc import Mapping
from typing import Protocol

from coldcall.core.environment import is_sam_local

SAM_LOCAL_SECRETS = "COLDCALL_LOCAL_SECRETS"
"""sam local passes on only variables that the template declares, so this one carries them all."""


class MissingSecret(LookupError):
    """Its text names the secret and how to provide it, so the caller may read it."""


class Secrets(Protocol):
    def get(self, name: str, fresh: bool) -> str: ...


def variable_for(name: str) -> str:
    return "COLDCALL_SECRET_" + re.sub("[^A-Z0-9]", "_", name.upper())


class EnvironmentSecrets:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ

    def get(self, name: str, fresh: bool) -> str:
        if (variable := variable_for(name)) not in self._environ:
            where = (
                " in .env, run sam build, and restart sam local"
                if is_sam_local(self._environ)
                else ""
            )
            raise MissingSecret(f"the secret {name!r} is not set. Locally, set {variable}{where}")
        return self._environ[variable]
