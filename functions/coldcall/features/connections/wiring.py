"""Checks the project's connections, which may be declared in any module that it imports."""

import re
from collections.abc import Iterator

from coldcall.compiler.draft import Draft
from coldcall.core.protocol.urls import is_secure
from coldcall.features.connections.api import Connection


def wire(draft: Draft) -> None:
    seen: dict[str, Connection] = {}
    for found in draft.declared("connection"):
        service: Connection = found.declaration.subject
        draft.problems += map(found.problem, _mistakes(service))
        if seen.setdefault(str(service.name), service) != service:
            message = "another connection has this name, and a user has one token for each name."
            draft.problems.append(found.problem(f"{message} Declare it once, and import it."))
    if seen:
        draft.data["connections"] = sorted(seen)
    draft.part("accounts", "accounts:Accounts")


def _mistakes(service: Connection) -> Iterator[str]:
    if not re.fullmatch(r"[\w.-]{1,64}", str(service.name), re.ASCII):
        yield "its name must be 1 to 64 ASCII letters, digits, dots, _ or -."
    for option in "authorize_url", "token_url":
        if not is_secure(str(getattr(service, option))):
            yield f"{option} must be an https URL."
    if not (isinstance(service.client_id, str) and service.client_id):
        yield "client_id must be text."
    if isinstance(service.scopes, str) or not all(isinstance(s, str) for s in service.scopes):
        yield 'scopes must be a list, as in ["repo"].'
