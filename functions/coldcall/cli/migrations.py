"""The steps of an upgrade that edit the owner's settings. Each can be taken twice."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import tomlkit

from coldcall.cli import scaffolding
from coldcall.compiler import lock, project, stack


def changes(root: Path, before: scaffolding.Files) -> scaffolding.Files:
    """The files to write. `before` is the scaffold of the release that the project has."""
    written = dict(_edited(root, project.FILE, _depend_on_the_wheel))
    if "requirements.txt" in before:  # That release kept its pins there, and had no uv.lock.
        written |= _for_uv(root)
    if (root / stack.SAMCONFIG).exists():
        written |= _edited(root, stack.SAMCONFIG, _run_sam_local_on_stand_ins)
    return written


def _edited(root: Path, name: str, *steps: Callable[[Any], None]) -> Iterator[tuple[str, bytes]]:
    """Comments and layout are kept."""
    project.read_toml(root / name)  # It says what is wrong with a file that cannot be read.
    document = tomlkit.parse(text := (root / name).read_bytes().decode("utf-8-sig"))
    for step in steps:
        step(document)
    if (edited := tomlkit.dumps(document)) != text:
        yield name, edited.encode()


def _depend_on_the_wheel(settings: Any) -> None:
    dependencies = _table(settings, "project").setdefault("dependencies", [])
    if "coldcall" not in map(lock.canonical, dependencies):
        dependencies.insert(0, "coldcall")
    source = tomlkit.inline_table().add("path", scaffolding.wheel_path())
    sources = _table(settings, "tool", "uv", "sources")
    if sources.get("coldcall") != source:
        sources["coldcall"] = source


def _run_sam_local_on_stand_ins(config: Any) -> None:
    for commands in filter(lambda value: isinstance(value, dict), config.values()):
        for name in "local_invoke", "local_start_api":
            parameters = commands.get(name, {}).get("parameters", {})
            if parameters.get("env_vars") == "infra/sam-local.json":
                parameters["env_vars"] = ".coldcall/sam-local.json"
                if name == "local_start_api":
                    parameters.setdefault("warm_containers", "LAZY")


def _for_uv(root: Path) -> Iterator[tuple[str, bytes]]:
    if (ignore := root / ".gitignore").exists():
        kept, count = re.subn(rb"(?m)^uv\.lock\r?$\n?", b"", ignore.read_bytes())
        if count:
            yield ignore.name, kept
    if (root / stack.TEMPLATE).exists() and not (root / ".python-version").exists():
        yield ".python-version", f"{stack.target(root).python}\n".encode()


def _table(parent: Any, *names: str) -> Any:
    for name in names:
        if name not in parent:
            parent[name] = tomlkit.table(is_super_table=name != names[-1])
        parent = parent[name]
    return parent
