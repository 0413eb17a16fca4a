"""Settings in pyproject.toml that would be lost, because they stand under another heading."""

import difflib
import re
from collections.abc import Callable, Iterator
from typing import Any

from coldcall.core.codec import Json
from coldcall.core.manifest.settings import Settings

Keys = tuple[str, ...]

_OURS = ("tool", "coldcall")
_COMMON = {"instructions", "origins", "page_size", "rate_limit", "search", "timeout_seconds"}
"""Names that some other program may have for settings of its own."""
_EVERYBODYS = {"name", "version", "title", "description", "icons", "website_url"}
"""They guard nothing, and many programs have them."""
_WITHOUT_THE_COMMON = {"coldcall", "coverage", "hatch", "mypy", "pyright", "pytest", "ruff", "uv"}
_WITHOUT_EXCLUDE = {"", "project", "tool", "tool.pytest.ini_options", "tool.uv.sources"}


def misplaced(
    table: Json, is_usable: Callable[[str, Any], bool], heading: Keys = ()
) -> Iterator[tuple[Keys, str]]:
    """Each with what to say of it. `is_usable` tells whether a setting could have a value."""
    for key, value in table.items():
        keys = (*heading, key)
        if isinstance(value, dict) and _resembles_ours(keys):
            yield keys, f"[{'.'.join(keys)}] is not read. Write [tool.coldcall]."
        elif _is_foreign(key, heading) and is_usable(key, value):
            place = f"in [{'.'.join(heading)}]" if heading else "above every heading"
            yield keys, f"{key} has no effect {place}. Move it to [tool.coldcall]."
        else:
            for inner in value if isinstance(value, list) else [value]:
                if isinstance(inner, dict):
                    yield from misplaced(inner, is_usable, keys)


def _resembles_ours(keys: Keys) -> bool:
    letters = re.sub("^tools?", "", re.sub("[^a-z]", "", keys[-1].lower()))
    close = difflib.get_close_matches(letters, ["coldcall"], cutoff=0.85)
    return bool(close) and len(keys) <= len(_OURS) and keys != _OURS


def _is_foreign(key: str, heading: Keys) -> bool:
    """Whether only coldcall can be meant by a key under this heading, and does not read it."""
    if key == "exclude":
        return ".".join(heading) in _WITHOUT_EXCLUDE
    if heading == _OURS or key not in Settings._fields or key in _EVERYBODYS:
        return False
    match heading:
        case ("tool", program, *_):
            return key not in _COMMON or program in _WITHOUT_THE_COMMON
    return True
