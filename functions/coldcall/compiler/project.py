"""A project's pyproject.toml: its settings, checked, and what it depends on."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_type_hints

import msgspec

from coldcall.compiler import headings, options, rates
from coldcall.compiler.problems import BuildError, Problem, Unusable, suggest
from coldcall.core.codec import Json
from coldcall.core.manifest.settings import Settings
from coldcall.core.protocol.urls import is_secure

FILE = "pyproject.toml"

_PATTERNS = {"exclude": list[str], "include": list[str]}
_TYPES: dict[str, Any] = get_type_hints(Settings) | _PATTERNS | {"env": dict[str, str]}
_RANGES = {
    "page_size": (1, 100_000),
    "discover_cache_seconds": (0, 31_536_000),
    "list_cache_seconds": (0, 31_536_000),
    "timeout_seconds": (0.01, 900),
    "max_request_bytes": (1024, 6_000_000),
    "max_result_bytes": (1024, 6_000_000),
    "max_notifications": (0, 1000),
    "state_seconds": (1, 86_400),
    "task_seconds": (1, 31_536_000),
    "task_wait_seconds": (0, 25),
}
_HOST = re.compile(r"\*|\[::1\]|((?!https?:)[a-z][a-z\d+.-]*://)?[\w.-]+(/[\w./~-]*)?", re.I | re.A)
_NAME = re.compile(r"[\w.-]+", re.ASCII)
_WELL_KNOWN = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)
_SERVED = ("oauth-protected-resource", "oauth-authorization-server", "openid-configuration", "jwks")
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/\s*]+/?", re.IGNORECASE)
# Empty, absolute, leading upwards, with backslashes, or with ** as a part of a name.
_BAD_GLOB = re.compile(r"^[./]*$|^/|(^|/)\.\.(/|$)|[\\\0]|[^/]\*\*|\*\*[^/]")


class Project(NamedTuple):
    root: Path
    settings: Json
    env: dict[str, str]
    """Values for the build and for local runs. They are never deployed."""
    dependencies: list[str]
    exclude: list[str]
    """Glob patterns of what the artifact leaves out."""
    include: list[str]
    """And of what it takes although git ignores it."""
    problems: list[Problem]

    def apply_env(self) -> None:
        for name, value in self.env.items():
            os.environ.setdefault(name, value)


def read_toml(path: Path) -> Json:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeError:
        raise BuildError(Problem(path.name, 0, "it is not UTF-8 text. Save it as UTF-8.")) from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise BuildError(Problem(path.name, 0, f"it cannot be read: {error}")) from None


def read(root: Path) -> Project:
    if not (root / FILE).is_file():
        remedy = "Run this in a project's folder, name one with -C, or make one with coldcall init."
        raise BuildError(Problem(FILE, 0, f"there is none in {root}. {remedy}"))
    document = read_toml(root / FILE)
    about, tools = _table(document, "project"), _table(document, "tool")
    settings: Json = {
        "name": about.get("name") or root.name,
        "version": str(about.get("version", "0")),
    }
    problems = [
        Problem(FILE, line_of(root / FILE, *keys), message)
        for keys, message in headings.misplaced(document, lambda *pair: not _complaint(*pair))
    ]
    for key, value in _table(tools, "coldcall").items():
        if complaint := _complaint(key, value):
            problems.append(problem(root, key, complaint))
        else:
            settings[key] = value
    env, dependencies = settings.pop("env", {}), about.get("dependencies", [])
    exclude, include = settings.pop("exclude", []), settings.pop("include", [])
    return Project(root, settings, env, dependencies, exclude, include, problems)


def problem(root: Path, setting: str, message: str) -> Problem:
    line = line_of(root / FILE, "tool", "coldcall", setting)
    return Problem(FILE, line, f"[tool.coldcall] {message}")


def unfit_variable(name: str, value: str) -> str | None:
    """Why this process's environment cannot hold a variable. The value is never shown."""
    try:
        encoded = os.fsencode(name + value)
    except UnicodeError:
        return f"{name} has a character that this locale lacks. Run with PYTHONUTF8=1."
    if not name or "=" in name or b"\0" in encoded:
        return "a name is empty or holds =, or there is a null character. Save it as UTF-8."
    return None


def _table(parent: Json, name: str) -> Json:
    table = parent.get(name, {})
    if not isinstance(table, dict):
        raise BuildError(Problem(FILE, 0, f"{name} must be a table, as in [{name}]."))
    return table


def _complaint(key: str, value: Any) -> str | None:
    if key not in _TYPES:
        return f"has no setting {key!r}. {suggest(key, _TYPES)}"
    try:
        msgspec.convert(value, _TYPES[key])
    except msgspec.ValidationError as error:
        choices = ", ".join(sorted(_choices(_TYPES[key])))
        return f"{key} = {value!r} is not usable: {error}." + (
            choices and f" Choose from: {choices}."
        )
    if key in _RANGES and not _RANGES[key][0] <= value <= _RANGES[key][1]:
        return f"{key} must be from {_RANGES[key][0]} to {_RANGES[key][1]}."
    if key == "rate_limit":
        try:
            rates.parse(value)
        except Unusable as error:
            return str(error)
    if key == "env":
        return next(filter(None, (unfit_variable(*pair) for pair in value.items())), None)
    if key == "name" and not value.strip():
        return "name must not be empty."
    if key == "origins" and (wrong := [item for item in value if not _ORIGIN.fullmatch(item)]):
        return f"origins: write {wrong[0]!r} as a scheme and a host, like https://app.example.com."
    if key == "client_hosts" and (wrong := [item for item in value if not _HOST.fullmatch(item)]):
        return (
            f"client_hosts: write {wrong[0]!r} as a whole host, like app.example.com, with no "
            "https://, port or wildcard. A path may follow."
        )
    if key == "file_hosts" and (wrong := [item for item in value if not _NAME.fullmatch(item)]):
        return f"file_hosts: write {wrong[0]!r} as a whole host, like files.example.com."
    if key == "website_url" and not (value.startswith("https://") and is_secure(value)):
        return "website_url must be an https URL."
    if key == "icons":
        try:
            sources = [icon["src"] for icon in options.icons(value)]
        except Unusable as error:
            return str(error)
        if not all(source.startswith(("https://", "data:image/")) for source in sources):
            return "icons: each must be an https URL, or a data: URL of an image."
    for name in value if key == "well_known" else ():
        if not _WELL_KNOWN.fullmatch(name) or name.startswith(_SERVED):
            return f"well_known: {name!r} is coldcall's own, or no plain name such as security.txt."
    if key in _PATTERNS and (wrong := [item for item in value if _BAD_GLOB.search(item)]):
        return f"{key}: write {wrong[0]!r} as a path inside the artifact, like tools/**/*.csv."
    return None


def _choices(kind: Any) -> list[str]:
    return [kind] if isinstance(kind, str) else [c for one in get_args(kind) for c in _choices(one)]


def line_of(path: Path, *keys: str) -> int:
    """Where a TOML file first has a key. The parser keeps no lines, so it gets ever more."""
    lines, start = path.read_text(encoding="utf-8-sig").split("\n"), 1
    for end in range(1, len(lines) + 1):
        try:
            document = tomllib.loads("\n".join(lines[:end]))
        except tomllib.TOMLDecodeError:  # In the middle of a value.
            continue
        if _has(document, keys):
            return start
        start = end + 1
    return 0


def _has(value: Any, keys: tuple[str, ...]) -> bool:
    if not keys:
        return True
    if isinstance(value, list):
        return any(_has(item, keys) for item in value)
    return isinstance(value, dict) and keys[0] in value and _has(value[keys[0]], keys[1:])
