"""The steps of an upgrade that edit the owner's settings. Each can be taken twice."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit

from coldcall.compiler import project
from coldcall.tooling.build import lock, stack
from coldcall.tooling.cli import scaffolding

_ACCESS_LOG = re.compile(rb"(?m)^ +AccessLog:")
_KEPT_LOG = b"""\
  # The gateway's earlier records. After one deploy with these lines, you can delete them.
  AccessLog:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      RetentionInDays: !Ref LogRetentionDays

"""
_PUBLIC_CLIENT = re.compile(rb"(?m)^  PublicClient:\n(?:    .*\n)+")
_PAGE_CLIENT = re.compile(rb"(?m)^  PageClient:\n(?:    .*\n)+")
_SCOPE = re.compile(rb"(?m)^ +- !Sub \"?\$\{Url\}/.*\n")
_MARK = re.compile(rb"(?m)^ +# YOURS:.*\n")
_IMPLIED_AUTH = {"Issuer": "oauth", "KeyScopes": "key", "KeyGroups": "key"}


def changes(root: Path, before: scaffolding.Files) -> scaffolding.Files:
    """The files to write. `before` is the scaffold of the release that the project has."""
    written = dict(_edited(root, project.FILE, _depend_on_the_wheel))
    if "requirements.txt" in before:  # That release kept its pins there, and had no uv.lock.
        written |= _for_uv(root)
    if (root / stack.SAMCONFIG).exists():
        steps = _run_sam_local_on_stand_ins, partial(_state_auth, root)
        written |= _edited(root, stack.SAMCONFIG, *steps)
    return written


def keeping_records(yours: bytes, merged: bytes) -> bytes:
    """A deploy deletes a log group that has left the template, unless it was marked before."""
    if _ACCESS_LOG.search(yours) and not _ACCESS_LOG.search(merged):
        return re.sub(rb"(?m)^Resources:.*\n", lambda line: line[0] + _KEPT_LOG, merged, count=1)
    return merged


def for_the_login(yours: bytes, before: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Leaves out of a merge the edits that only a pool which issued tokens needed."""
    if not (_PUBLIC_CLIENT.search(before) and _MARK.search(before)) or _MARK.search(new):
        return yours, before

    def plain(text: bytes) -> bytes:
        text = _PAGE_CLIENT.sub(b"", _MARK.sub(b"", text.replace(b"\r\n", b"\n")))
        return _PUBLIC_CLIENT.sub(lambda client: _SCOPE.sub(b"", client[0]), text)

    return plain(yours), plain(before)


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


def _state_auth(root: Path, config: Any) -> None:
    usual = stack.defaults(root).get("Auth") if (root / stack.TEMPLATE).exists() else None
    for name, command, settings in stack.deploying_commands(config.unwrap()):
        if not usual or "Auth" in (given := stack.overrides(settings)):
            continue
        auth = next((_IMPLIED_AUTH[key] for key in _IMPLIED_AUTH if given.get(key)), usual)
        stated, others = f"Auth={auth}", settings.get(stack.OVERRIDES, "")
        if isinstance(others, dict):
            value: Any = tomlkit.inline_table()
            value.update(others, Auth=auth)
        elif isinstance(others, list):
            value = [stated, *others]
        elif "ParameterKey=" in others:  # SAM reads one text in one of its two spellings.
            value = f"ParameterKey=Auth,ParameterValue={auth} {others}"
        else:
            value = f"{stated} {others}".strip()
        _table(config, name, command, "parameters")[stack.OVERRIDES] = value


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
