"""What a project keeps out of its artifact: the `exclude` setting, and what git ignores."""

import ast
import shutil
import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from coldcall.compiler import project, scan
from coldcall.compiler.problems import BuildError, Problem
from coldcall.tooling.build import cache, gitignore, imports

_MOST_NAMED = 20


def check(source: project.Project) -> list[Problem]:
    """What can be told from tools/ alone, before any package is installed."""
    files = [path.relative_to(source.root).as_posix() for path in scan.files(source.root)]
    own = [pattern for pattern in source.exclude if _parts(pattern)[0] == "tools"]
    unmatched = [pattern for pattern in own if not any(_covers(pattern, file) for file in files)]
    settled = [*source.exclude, *source.include]
    deployed = [file for file in files if not any(_covers(pattern, file) for pattern in settled)]
    ignored = sorted(gitignore.rules(source.root, deployed).items())[:_MOST_NAMED]
    remedy = (
        "Move it out of tools/, or name it under [tool.coldcall]: in `exclude` to leave it out, "
        "or in `include` to deploy it."
    )
    return _unmatched(unmatched, source.root) + [
        Problem(file, 0, f"git ignores this ({rule}), yet it would be deployed. {remedy}")
        for file, rule in ignored
    ]


def apply(patterns: Sequence[str], folder: Path, root: Path) -> None:
    """Removes what they match from `folder`."""
    if not patterns:
        return
    matches = {pattern: list(folder.glob(pattern.rstrip("/"))) for pattern in patterns}
    removed = {pattern: _files(paths, folder) for pattern, paths in matches.items()}
    needed = _needed({file for files in removed.values() for file in files}, folder, root)
    errors = _unmatched([pattern for pattern in matches if not matches[pattern]], root)
    for pattern, files in removed.items():
        if file := min(files & needed.keys(), key=lambda file: (len(file), file), default=None):
            cause = f"removes {file}, which {needed[file]}. Make the pattern narrower."
            errors.append(_problem(root, pattern, cause))
    if errors:
        raise BuildError(*errors)

    for path in {path for paths in matches.values() for path in paths}:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
            if path.suffix == ".py":
                for bytecode in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):
                    bytecode.unlink()


def _unmatched(patterns: list[str], root: Path) -> list[Problem]:
    """What git ignores is absent from a fresh clone, and a pattern for it must build there too."""
    if not patterns:
        return []
    reaching = [pattern for pattern in patterns if _parts(pattern)[0] in ("tools", "**")]
    spellings = {pattern: [pattern, f"{pattern}/*"] for pattern in reaching}
    ignored = gitignore.rules(root, [name for names in spellings.values() for name in names])
    remedy = "Correct or remove it. A pattern starts at the artifact's top, as in tools/samples."
    return [
        _problem(root, pattern, f"matches nothing. {remedy}")
        for pattern in patterns
        if ignored.keys().isdisjoint(spellings.get(pattern, ()))
    ]


def _problem(root: Path, pattern: str, message: str) -> Problem:
    return project.problem(root, "exclude", f"exclude: {pattern!r} {message}")


def _parts(path: str) -> tuple[str, ...]:
    return PurePosixPath(path).parts


def _covers(pattern: str, file: str) -> bool:
    """Whether it matches the file, or a folder that holds it."""

    def match(globs: tuple[str, ...], names: tuple[str, ...]) -> bool:
        if not globs or not names:
            return not globs
        if globs[0] == "**":
            return any(match(globs[1:], names[start:]) for start in range(len(names)))
        return fnmatchcase(names[0], globs[0]) and match(globs[1:], names[1:])

    return match(_parts(pattern), _parts(file))


def _files(paths: list[Path], folder: Path) -> set[str]:
    found: set[str] = set()
    for path in paths:
        name = path.relative_to(folder).as_posix()
        if path.is_dir():
            found.update(f"{name}/{file}".removeprefix("./") for file, _ in cache.files(path))
        else:
            found.add(name)
    return found


def _needed(files: set[str], folder: Path, root: Path) -> dict[str, str]:
    """Those of `files` that the function cannot do without, each with the reason."""
    modules = {file: module for file in files if (module := imports.module_at(file))}
    # This process has imported the tools, so it holds what they import through other packages.
    reasons = dict.fromkeys(sys.modules, "is imported when the tools load")
    packages = {module.partition(".")[0].encode() for module in modules.values()}
    for path in (folder / "coldcall").rglob("*.py"):
        source = path.read_bytes()
        if any(package in source for package in packages):
            named = imports.named(ast.parse(source), path.relative_to(folder).as_posix())
            reasons |= {name: "coldcall imports" for name, _ in named}
    for name, (file, line) in imports.of_tools(root, guarded=False).items():
        reasons[name] = f"{file}:{line} imports"
    own = [file for file in files if file == "manifest.json" or file.startswith("coldcall/")]
    needed = {file: reasons[module] for file, module in modules.items() if module in reasons}
    return needed | dict.fromkeys(own, "coldcall needs")
