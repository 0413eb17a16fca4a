"""Finds an `openapi()` call again in the deployed function, where its options are computed.

A module may read its `base_url` from the environment, or hold a secret in `headers`. The build's
values of those are not the function's, and do not belong in the manifest.
"""

import hashlib
import json
import os
import sys
from collections.abc import Mapping
from typing import Any

from coldcall.core.calls.loading import PACKAGE, declarations
from coldcall.core.manifest.targets import Declared
from coldcall.features.upstream.settings import Upstream

_UP = os.pardir + os.sep


def upstream(root: str, declared: Declared) -> Upstream:
    module, role, wanted = declared
    keyed = [(call, key(call.subject, call.options)) for call in declarations(root, module, role)]
    found = [call for call, own in keyed if own == wanted]
    found = found or [call for call, own in keyed if _is_left_behind(call.subject, own, wanted)]
    if len(found) != 1:  # A guess could send a call to the wrong service.
        raise LookupError(
            f"{module} has {len(found)} openapi() calls that are {wanted!r}, and the build saw one"
        )
    return Upstream.of(found[0].options)


def key(document: str, options: Mapping[str, Any]) -> str:
    """The document, and a digest of the options that decide the names of its tools.

    Every other option may hold a secret, or come from the environment.
    """
    published = sorted(
        (operation, "" if isinstance(own, str) else own.get("name") or "")
        for operation, value in (options.get("publish") or {}).items()
        for own in ([value] if isinstance(value, str | Mapping) else value)
    )
    names = json.dumps([options.get("prefix") or "", published])
    return f"{_portable(document)}#{hashlib.sha256(names.encode()).hexdigest()[:16]}"


def _is_left_behind(document: str, own_key: str, built_key: str) -> bool:
    """Whether a key is for this document, which kept its full path while the project moved."""
    path, _, names = built_key.rpartition("#")
    return (
        own_key.startswith(os.sep + _UP)
        and own_key.endswith(f"#{names}")
        and path.startswith(os.sep)
        and os.path.normpath(document).endswith(path.replace(_UP, ""))
    )


def _portable(document: str) -> str:
    """A full path starts again at the project's root, where its packages are deployed too."""
    path = os.path.normpath(document)
    if not os.path.isabs(path):
        return path
    root = os.path.dirname(sys.modules[PACKAGE].__path__[0])
    return os.sep + os.path.relpath(path, root).rpartition("site-packages" + os.sep)[2]
