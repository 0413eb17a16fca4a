"""Keeps a project's .venv in step with its lock, and with the team's own packages.

`make install` runs this before anything is installed, so it needs only uv and the standard library.
"""

import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from coldcall.compiler.problems import BuildError, Problem
from coldcall.tooling.build import lock
from coldcall.tooling.build.programs import building_afresh, run_uv

_STAMPS = "coldcall-sources.txt"
_BY_PRODUCTS = ("__pycache__", "node_modules", ".egg-info")


def sync(root: Path) -> Path:
    """Returns the environment's Python."""
    lock.update(root)
    home = _home(root)
    stamps = _stamps(own := _own(root))
    # Only building a folder shows what it holds: a version can come from git, a file from outside.
    folders = {each.name: path for each in own for path in each.paths if path.is_dir()}
    flags = [f"--reinstall-package={name}" for name in {*folders, *_changed(stamps, home)}]
    flags += [] if home.exists() else ["--compile-bytecode"]
    with building_afresh(folders.values()) as environ:
        environ["UV_PROJECT_ENVIRONMENT"] = str(home)
        run_uv(["sync", "--frozen", "--inexact", *flags], root, **environ)
    if _changed(stamps, home):
        (home / _STAMPS).write_text("\n".join(stamps.values()))
    return home / "bin/python"


def refresh(root: Path) -> None:
    """uv installs a local package as a copy, and does not notice an edit to its code."""
    if _runs_in(root) and _changed(_stamps(_own(root)), Path(sys.prefix)):
        sync(root)


def local_folders(root: Path) -> list[Path]:
    """Where the team's own packages are edited."""
    packages = _own(root) if _runs_in(root) else ()
    return [path for package in packages for path in package.paths if path.is_dir()]


def source_files(top: Path) -> Iterator[Path]:
    """Without what is hidden, and what building or running the package leaves in its folder."""
    seen = set()
    for folder, inside, names in os.walk(top, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            inside.clear()
            continue
        seen.add(real)
        built = ("build", "dist", "venv") if folder == str(top) else ()
        inside[:] = sorted(name for name in inside if name not in built and _is_source(name))
        yield from (Path(folder, name) for name in sorted(names) if _is_source(name))


def _is_source(name: str) -> bool:
    return not name.startswith(".") and not name.endswith(_BY_PRODUCTS)


def _runs_in(root: Path) -> bool:
    own = Path(sys.prefix).resolve()
    if not (root.resolve().is_relative_to(own.parent) and lock.covers_coldcall(root)):
        return False
    return own == _home(root).resolve() and lock.path(root).exists()


def _home(root: Path) -> Path:
    """In a workspace, `uv run` has one environment at the top, and make has the project's own."""
    shared = lock.path(root).with_name(".venv")
    return shared if shared.resolve() == Path(sys.prefix).resolve() else root / ".venv"


def _own(root: Path) -> list[lock.Package]:
    return [package for package in lock.local(root) if package.name != "coldcall"]


def _stamps(own: list[lock.Package]) -> dict[str, str]:
    """For each local package that is installed as a copy, a digest of its files' states."""
    stamps = {}
    for package in own:
        if not package.editable:
            files = [file for path in package.paths for file in (path, *source_files(path))]
            states = [(file, file.stat().st_ctime_ns) for file in files if file.is_file()]
            stamps[package.name] = hashlib.sha256(ascii(states).encode()).hexdigest()
    return stamps


def _changed(stamps: dict[str, str], home: Path) -> list[str]:
    installed = (home / _STAMPS).read_text().split() if (home / _STAMPS).exists() else []
    return [name for name, stamp in stamps.items() if stamp not in installed]


if __name__ == "__main__":
    try:
        python = sync(Path.cwd())
        if not python.with_name("coldcall").exists():
            raise BuildError(
                Problem("pyproject.toml", 0, "add coldcall: `uv add vendor/coldcall-*.whl`.")
            )
    except BuildError as error:
        sys.exit(str(error))
