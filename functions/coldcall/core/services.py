"""What a call, and a feature, can use of the place where it runs."""

import importlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from coldcall.core.auth.gate import Gate, Identify
from coldcall.core.clock.refreshing import Refreshing
from coldcall.core.codec import Json
from coldcall.core.environment import Environment
from coldcall.core.manifest.document import Manifest
from coldcall.core.manifest.entries import Entry
from coldcall.core.manifest.settings import Settings
from coldcall.core.protocol.catalog import Catalog, Judge
from coldcall.core.protocol.exchange import Exchange
from coldcall.core.protocol.outcomes import Outcome
from coldcall.core.protocol.request import Caller, Request
from coldcall.core.protocol.resources import Resources
from coldcall.core.questions.replay import Replay
from coldcall.core.secrets import Secrets
from coldcall.core.storage.table import Table

if TYPE_CHECKING:
    from aws_lambda_powertools import Logger

T = TypeVar("T")
Makers = Mapping[str, Callable[["Services"], Any]]
"""By role, what makes a part."""


class Runner(Protocol):
    """The pipeline."""

    spoiled: bool

    def call(
        self, request: Request, entry: Entry, arguments: Json, accepted: Replay | None = None
    ) -> Outcome: ...

    def consult(self, request: Request, entry: Entry, steps: Callable[[Any], T]) -> T: ...

    def guard(self, request: Request, entry: Entry, arguments: Json, ledger: Json) -> None: ...


class Services(NamedTuple):
    root: str
    manifest: Manifest
    settings: Settings
    environment: Environment
    gate: Gate
    identify: Identify
    admit: Callable[[Caller, Exchange], Caller]
    """What `@authenticate` makes of a person who has logged in, and so has no token."""
    judge: Judge
    catalog: Catalog
    resources: Resources
    logger: Callable[[], "Logger"]
    report: Callable[[str], None]
    """Logs the exception being handled, under a request's id."""
    audit: Callable[[Exchange], None]
    secrets: Secrets
    state_keys: Refreshing[list[str]] | None
    table: Table
    data: Table
    """What lasts, and the keys that encrypt it."""
    data_keys: Refreshing[list[str]] | None
    runner: Callable[[], Runner]
    stand_ins: Makers
    """What a local run has in place of a feature's own parts."""
    shared: dict[object, Any]
    """What lasts for the life of the process."""
    attended: bool
    """Whether a person runs this process, whose Ctrl-C must end more than one call."""

    def kept(self, make: Callable[["Services"], T]) -> T:
        """Made by its first use."""
        if make not in self.shared:
            self.shared[make] = make(self)
        made: T = self.shared[make]
        return made

    def part(self, role: str) -> Any:
        """What a feature has wired in for a role. Its module is imported by its first use."""
        return self.kept(self.stand_ins.get(role) or resolve(self.manifest.wiring.parts[role]))

    @property
    def page_problem(self) -> str | None:
        """Why no links can be given out."""
        if not self.environment.url:
            return "COLDCALL_URL is not set"
        if not self.table.exists:
            return "open questions need the stack's table. Deploy with Tasks=true"
        if self.gate.has_issuer and not (
            self.gate.issues_tokens or self.environment.page_client_id
        ):
            return "the page has no OAuth client to sign in with. Deploy with PageClientId"
        return None


def resolve(reference: str) -> Any:
    """`features.tasks.methods:get` is a name in a module of this package."""
    module, _, name = reference.partition(":")
    return getattr(importlib.import_module(f"coldcall.{module}"), name)
