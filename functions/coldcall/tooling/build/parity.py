"""Where an artifact would differ from the environment that ran the tests and made the manifest."""

import ast
import importlib.metadata
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from coldcall.compiler import project
from coldcall.compiler.problems import Problem
from coldcall.tooling.build import cache, imports, lock, suites, virtualenv
from coldcall.tooling.build.stack import Platform

_ORIGIN = "direct_url.json"


def other_releases(folder: Path, target: Platform) -> Iterator[Problem]:
    """A lock can give a package one release for this Python or system, and one for Lambda's."""
    installed = list(importlib.metadata.distributions())
    here = {lock.canonical(each.name): each for each in reversed(installed)}  # The first is used.
    python = "{}.{}".format(*sys.version_info)
    for each in importlib.metadata.distributions(path=[str(folder)]):
        tested = here.get(lock.canonical(each.name), each)
        if tested.read_text(_ORIGIN) and not each.read_text(_ORIGIN):
            message = (
                f"{each.name} was installed here from a path or a URL, but the function would get "
                "a registry's package of that name. Give its source under [tool.uv.sources]."
            )
            yield Problem(project.FILE, 0, message)
        elif tested.version != each.version:
            cure = f"Use the function's Python: `uv python pin {target.python}`, and test again."
            if python == target.python:
                cure = "Give it one release for every system in `dependencies`, and test again."
            yield Problem(
                project.FILE,
                0,
                f"{each.name} is {tested.version} here, on Python {python}, but the function "
                f"would get {each.version}. {cure}",
            )


def not_shipped(imported: imports.Places, folder: Path, standard: set[str]) -> list[Problem]:
    """An import that works here, where test tools are installed too, may fail once deployed."""
    shipped = {path.name.partition(".")[0] for path in folder.iterdir()}
    shipped |= {"coldcall", "tools", *standard}
    return sorted(
        Problem(*place, f"{name} would not be deployed. Add it to the project's dependencies.")
        for name, place in imported.items()
        if "." not in name and name not in shipped
    )


def imported_by(folder: Path) -> imports.Places:
    """What is imported by those of its modules that were loaded with the tools."""
    found: imports.Places = {}
    for file, _ in cache.files(folder):
        if file.endswith(".py") and imports.module_at(file) in sys.modules:
            tree = ast.parse((folder / file).read_bytes())
            found |= {name: (file, line) for name, line in imports.named(tree, file, guarded=False)}
    return found


def left_out(folder: Path, sources: list[Path], imported: Iterable[str]) -> Iterator[Problem]:
    """Tests find all that is in an editable package's folder, and its wheel may hold less."""
    message = (
        "its package's wheel lacks this file, so it would not be deployed. Include it in that "
        "package's build settings, or move it out of the package."
    )
    missing = [
        name
        for name in _editable_files(folder, sources)
        if not (folder / name).exists() and suites.NAME not in name.parts
    ]
    modules, words = _named_in(folder) if missing else (set(), set())
    modules |= {*sys.modules, *imported, *words}
    for name in missing:
        spellings = {*name.parts[1:], name.suffix, f"*{name.suffix}"} - {"", "*"}
        used = imports.module_at(name.as_posix()) in modules or bool(spellings & words)
        yield Problem(name.as_posix(), 0, message, fatal=used)


def _editable_files(folder: Path, sources: list[Path]) -> Iterator[Path]:
    for package in sorted(filter(Path.is_dir, folder.iterdir())):
        spec = importlib.util.find_spec(package.name) if package.name.isidentifier() else None
        for place in (spec and spec.submodule_search_locations) or ():
            # A namespace has other packages' folders too.
            source = Path(place).resolve()
            ours = any(source.is_relative_to(each.resolve()) for each in sources)
            if ours and not source.is_relative_to(Path(sys.prefix).resolve()):
                files = virtualenv.source_files(source)
                yield from (package.name / file.relative_to(source) for file in files)


def _named_in(folder: Path) -> tuple[set[str], set[str]]:
    """What its code imports anywhere, and the parts of every string that could be a path."""
    modules: set[str] = set()
    words: set[str] = set()
    for path in folder.rglob("*.py"):
        with suppress(SyntaxError):
            tree = ast.parse(path.read_bytes())
            modules.update(n for n, _ in imports.named(tree, path.relative_to(folder).as_posix()))
            for node in ast.walk(tree):
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    words.update(node.value.split("/"))
    return modules, words
