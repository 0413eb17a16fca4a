"""Where a project says that its packages come from, so that no registry's namesake stands in.

`make install` runs this before anything is installed, so it needs only the standard library.
"""

import re
import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from coldcall.compiler.problems import BuildError, Problem

PYPROJECT = "pyproject.toml"

_CONDITIONS = {"marker", "extra", "group"}


def canonical(requirement: str) -> str:
    """The name of the package that a requirement is for."""
    return re.sub("[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0].lower())


def table(folder: Path, *keys: str) -> dict[str, Any]:
    """From its pyproject.toml. Whoever goes on to read the file says what is wrong with it."""
    try:
        found = tomllib.loads((folder / PYPROJECT).read_text("utf-8-sig"))
        for key in keys:
            found = dict(found.get(key, {}))
    except (OSError, ValueError, TypeError):
        return {}
    return found


def check_coldcall(root: Path, workspace: Path) -> None:
    """It comes before uv is run, which would ask a registry and might build what it finds."""
    by_name = [canonical(line) for line in _required(root) if "@" not in line]
    if "coldcall" in by_name and "coldcall" not in _stated(root, workspace):
        message = (
            "coldcall is on no registry, so a package of that name there is a stranger's. Under "
            '[tool.uv.sources], write coldcall = { path = "vendor/ITS-WHEEL.whl" }.'
        )
        raise BuildError(Problem(PYPROJECT, 0, message))


def check_locked(root: Path, workspace: Path, locked: list[dict[str, Any]]) -> None:
    """uv follows a source only for what the project lists itself, and takes the rest by name."""
    wheels = {
        canonical(path.name.partition("-")[0]): {"path": path.relative_to(root).as_posix()}
        for path in root.glob("vendor/*.whl")
    }
    stated, direct = wheels | _stated(root, workspace), set(map(canonical, _required(root)))
    indexes = {
        index.get("name"): index.get("url", "")
        for folder in (workspace, root)
        for index in table(folder, "tool", "uv").get("index", ())
    }
    for package in locked:
        name, registry = package["name"], _address(package["source"].get("registry", ""))
        source = stated.get(name)
        if not (registry and isinstance(source, dict)) or _CONDITIONS & source.keys():
            continue
        if "index" in source and (
            name in direct or registry == _address(indexes.get(source["index"], ""))
        ):
            continue
        own = source.get("path") or "its source under [tool.uv.sources]"
        message = (
            f"{name} would come from {registry}, and not from {own}. Run "
            f"`uv add {source.get('path', name)}`, or remove yours if you mean the registry's."
        )
        raise BuildError(Problem(PYPROJECT, 0, message))


def _required(root: Path) -> list[str]:
    return list(table(root, "project").get("dependencies", ()))


def _stated(root: Path, workspace: Path) -> dict[str, Any]:
    sources = table(workspace, "tool", "uv", "sources") | table(root, "tool", "uv", "sources")
    return {canonical(name): source for name, source in sources.items()}


def _address(url: str) -> str:
    """Without a password. It is empty for a folder."""
    parts = urlsplit(url)
    return parts.netloc and parts.netloc.rpartition("@")[2] + parts.path.rstrip("/")
