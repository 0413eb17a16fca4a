"""Compiles a project into its manifest, and reports all that is wrong in one run."""

import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from coldcall.api.declarations import HOOK_ROLES
from coldcall.api.loading import PACKAGE
from coldcall.codec import Json
from coldcall.compiler import (
    connections,
    definitions,
    embedding,
    hooks,
    options,
    project,
    rehearsal,
    scan,
    virtualenv,
)
from coldcall.compiler.portable.publishing import for_clients
from coldcall.compiler.problems import BuildError, Problem, Report, Unusable
from coldcall.compiler.scan import Found
from coldcall.compiler.targets import polling, search
from coldcall.manifest.entries import Entry, Kind
from coldcall.manifest.settings import Settings
from coldcall.manifest.storage import Manifest
from coldcall.manifest.targets import FunctionTarget, MountTarget
from coldcall.protocol.messages import APPS, TASKS

Places = dict[tuple[Kind, str], tuple[str, int]]
"""The file and line of each entry, by kind and name."""


class Compiled(NamedTuple):
    manifest: Manifest
    """Holds whatever did build, so that a local server can go on without the rest."""
    problems: list[Problem]
    places: Places

    def strict(self) -> Manifest:
        if any(problem.fatal for problem in self.problems):
            raise BuildError(*self.problems)
        return self.manifest

    def encode(self, indent: bool = False) -> bytes:
        return self.strict().encode(indent)


def compile_project(root: Path) -> Compiled:
    source = project.read(root.resolve())
    virtualenv.refresh(source.root)
    source.apply_env()
    settings = Settings(**source.settings)
    scanned = scan.scan(source.root, settings)
    problems = source.problems + scanned.problems
    listed = hooks.listed(scanned, source.root, problems)

    entries: list[Entry] = []
    places: Places = {}
    for found in scanned.found:
        for entry in () if found.declaration.role in HOOK_ROLES else _entries(found, problems):
            if first := places.get((entry.kind, entry.name)):
                message = f"{entry.name!r} is also declared at {first[0]}:{first[1]}. Rename one."
                if found.declaration.role == "mount":
                    message = message.replace("Rename one", "Give a prefix, or publish only one")
                problems.append(found.problem(f"duplicate: {message}"))
            else:
                places[entry.kind, entry.name] = found.file, found.declaration.line
                entries.append(entry)
    searching = search.entries_for(entries) if settings.search else []
    for added in filter(None, [polling.entry_for(entries), *searching]):
        if taken := places.get((added.kind, added.name)):
            problems.append(
                Problem(*taken, f"{added.name} is a tool that coldcall adds. Rename yours.")
            )
        places[added.kind, added.name] = "coldcall", 0
        entries.append(added)

    entries = [for_clients(entry) for entry in entries]
    connected = connections.names(scanned.connections, problems)
    index, folder = _index(entries, settings, problems)
    problems.sort(key=lambda problem: (problem.file, problem.line))
    capabilities = _capabilities(entries, bool(listed))
    optional = {"connections": connected, "tracing": _tracing_modules(), "search": index}
    manifest = Manifest.of(settings, entries, listed, capabilities, **optional)
    manifest.folder = folder
    return Compiled(manifest, problems, places)


def _index(
    entries: list[Entry], settings: Settings, problems: list[Problem]
) -> tuple[Json | None, str | None]:
    if not settings.search:
        return None, None
    index, folder = search.index(entries), None
    if settings.search == "meaning" and index.names:
        try:
            meaning, folder = embedding.vectors(search.texts(entries))
            index = index._replace(meaning=meaning)
        except Unusable as error:
            problems.append(Problem(project.FILE, 0, f'search = "meaning" {error}'))
    return index._asdict(), folder


def _tracing_modules() -> list[str]:
    """The project's modules that hold something of OpenTelemetry's SDK."""
    if "opentelemetry.sdk.trace" not in sys.modules:
        return []
    return sorted(
        name
        for name, module in sys.modules.copy().items()
        if name.partition(".")[0] == PACKAGE and any(map(_is_of_sdk, vars(module).values()))
    )


def _is_of_sdk(value: object) -> bool:
    kind = value if isinstance(value, type) else type(value)
    home = value.__name__ if isinstance(value, ModuleType) else kind.__module__
    return str(home).startswith("opentelemetry.sdk.trace")


def _entries(found: Found, problems: list[Problem]) -> list[Entry]:
    compiler = importlib.import_module(f"coldcall.compiler.targets.{found.declaration.target}")
    report, entries = Report([], []), list[Entry]()
    try:
        options.check_scopes(found.declaration.options)
        entries = compiler.entries(found, report)
    except Unusable as error:
        report.errors.append(str(error))
    for entry in () if report.errors else entries:
        report.errors.extend(rehearsal.errors(entry, found.declaration.subject))
        label = "" if entry.name == found.declaration.name else f"{entry.name}: "
        advice = definitions.name_warnings(entry.name) if entry.kind == "tools" else []
        report.warnings.extend(label + warning for warning in advice)
    problems += [found.problem(message) for message in report.errors]
    problems += [found.problem(message, False) for message in dict.fromkeys(report.warnings)]
    return [] if report.errors else entries


def _capabilities(entries: list[Entry], has_hooks: bool) -> Json:
    """Only what the project uses, since a client asks after everything that is declared."""
    kinds = {entry.kind for entry in entries}
    used = {
        "tools": "tools" in kinds or not kinds,
        "resources": kinds & {"resources", "resourceTemplates"},
        "prompts": "prompts" in kinds,
        "completions": any(map(_completes, entries)),
        "logging": has_hooks or any(map(_may_log, entries)),
    }
    extensions = {
        APPS: any(entry.kind != "tools" and entry.name.startswith("ui://") for entry in entries),
        TASKS: any(entry.policy.background for entry in entries),
    }
    capabilities: Json = {name: {} for name in used if used[name]}
    if any(extensions.values()):
        capabilities["extensions"] = {name: {} for name in extensions if extensions[name]}
    return capabilities


def _may_log(entry: Entry) -> bool:
    """A function can send the client a log message only if it is given a `Context`."""
    match entry.target:
        case FunctionTarget(context=context, completers=completers):
            return bool(context) or any("ctx" in wanted for wanted in completers.values())
    return isinstance(entry.target, MountTarget)


def _completes(entry: Entry) -> bool:
    match entry.target:
        case FunctionTarget(choices=choices, completers=completers):
            return bool(choices or completers)
    return isinstance(entry.target, MountTarget) and entry.target.completes
