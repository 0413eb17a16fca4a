"""Where an artifact would differ from the environment that ran the tests and made the manifest."""

import ast
import importlib.metadata
import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path

from coldcall.compiler import cache, imports, lock, project, suites, virtualenv
from coldcall.compiler.problems import Problem
from coldcall.compiler.stack import Platform


def other_releases(folder: Path, target: Platform) -> Iterator[Problem]:
    """A lock can give a package one release for this Python or system, and one for Lambda's."""
    here = {lock.canonical(each.name): each.version for each in importlib.metadata.distributions()}
    python = "{}.{}".format(*sys.version_info)
    for each in importlib.metadata.distributions(path=[str(folder)]):
        if (tested := here.get(lock.canonical(each.name), each.version)) != each.version:
            cure = f"Use the function's Python: `uv python pin {target.python}`, and test again."
            if python == target.python:
                cure = "Give it one release for every system in `dependencies`, and test again."
            yield Problem(
                project.FILE,
                0,
                f"{each.name} is {tested} here, on Python {python}, but the function would get "
                f"{each.version}. {cure}",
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


def left_out(folder: Path) -> Iterator[Problem]:
    """Tests find all that is in an editable package's folder, and its wheel may hold less."""
    message = (
        "its package's wheel lacks this file, so it would not be deployed. Include it in that "
        "package's build settings, or move it out of the package."
    )
    for package in sorted(filter(Path.is_dir, folder.iterdir())):
        spec = importlib.util.find_spec(package.name) if package.name.isidentifier() else None
        if not (spec and spec.origin and spec.submodule_search_locations):
            continue  # Other packages have files in a namespace's folder too.
        source = Path(spec.origin).parent
        for file in virtualenv.source_files(source):
            name = package.name / file.relative_to(source)
            if not (folder / name).exists() and suites.NAME not in name.parts:
                loaded = imports.module_at(name.as_posix()) in sys.modules
                yield Problem(name.as_posix(), 0, message, fatal=loaded)
