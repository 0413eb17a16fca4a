"""How a local run differs from a deployed one: its caller, its store and its origins."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from coldcall.core.application import Application
from coldcall.core.auth.gate import FixedGate
from coldcall.core.clock.refreshing import Refreshing
from coldcall.core.manifest.document import Manifest
from coldcall.core.protocol.request import Caller
from coldcall.core.services import Makers, Services
from coldcall.tooling.local.sqlite import LocalStore

if TYPE_CHECKING:
    from coldcall.features.state.files import Shelf
    from coldcall.features.uploads.inbox import Inbox

LOOPBACK = r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?"


class Identity(NamedTuple):
    """The local caller. Scopes and groups that are left out are all that the project names."""

    subject: str | None = "local"
    scopes: list[str] | None = None
    groups: list[str] | None = None
    claims: Mapping[str, Any] = {}

    def caller(self, manifest: Manifest) -> Caller:
        if self.subject is None:
            return Caller()
        named = {group for entry in manifest.entries() for group in entry.policy.access.groups}
        scopes = frozenset(manifest.scopes if self.scopes is None else self.scopes)
        groups = frozenset(named if self.groups is None else self.groups)
        claims = {**self.claims, "sub": self.subject}
        return Caller(self.subject, "coldcall", scopes, groups, claims)


def application(
    root: str,
    manifest: Manifest,
    environ: Mapping[str, str],
    gate: FixedGate | None,
    store: LocalStore,
    data: LocalStore,
    stand_ins: Makers | None = None,
    attended: bool = False,
) -> Application:
    """With no `gate`, the environment says how callers sign in, as it does when deployed."""
    if manifest.settings.ask_by_link:  # Only this machine can open a link.
        manifest.settings = manifest.settings._replace(ask_by_link="anyone")
    return Application(
        root,
        manifest,
        environ,
        gate=gate,
        store=store,
        more_origins=re.compile(f"https?://{LOOPBACK}").fullmatch,
        data=data,
        stand_ins={
            "shelf": partial(_folder, data.folder),
            "inbox": partial(_inbox, data.folder),
            "outbox": lambda services: store,
            **(stand_ins or {}),
        },
        data_keys=Refreshing(lambda: [data.key()]),
        attended=attended,
    )


def _inbox(path: Path, services: Services) -> "Inbox":
    from coldcall.tooling.local.uploads import FolderInbox  # Paid for by the first upload.

    return FolderInbox(path, services.environment.origin)


def _folder(path: Path, services: Services) -> "Shelf":
    from coldcall.tooling.local.files import Folder  # Paid for by the first file.

    return Folder(path, services.environment.files_url)
