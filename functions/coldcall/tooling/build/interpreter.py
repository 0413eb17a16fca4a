"""The function's version of Python, which need not be the one that runs the build."""

import tempfile
from pathlib import Path

from coldcall.compiler import project
from coldcall.compiler.problems import BuildError, Problem
from coldcall.tooling.build import cache, programs
from coldcall.tooling.build.stack import Platform

_FILES_FOR_ONE_PROCESS = 100
_SOME_DID_NOT_COMPILE = 1


def find(target: Platform, kept: cache.Cache) -> str:
    """Finding it takes longer than compiling the tools does, so the cache remembers where it is."""

    def fill(folder: Path) -> None:
        python = ["run", "--no-project", "--python", target.python, "python", "-I"]
        ask = [*python, "-c", "import sys; print(sys.executable)"]
        with tempfile.TemporaryDirectory() as elsewhere:  # A project would choose its own Python.
            # pyenv's shims hide every version that is not selected.
            try:
                found = programs.run_uv(ask, Path(elsewhere), PYENV_VERSION=target.python)
            except BuildError as error:
                message = (
                    f"Python {target.python} is not on this machine, and uv could not fetch it. "
                    "Install it, or name another with Runtime in template.yaml or with --python."
                )
                raise BuildError(*error.problems, Problem(project.FILE, 0, message)) from None
        (folder / "python").symlink_to(found.strip())

    # As a link, it is looked for again if that Python is replaced or removed.
    return str((kept.folder("python", target.python, fill) / "python").resolve())


def standard_modules(target: Platform, kept: cache.Cache) -> set[str]:
    command = [find(target, kept), "-IS", "-c", "import sys; print(*sys.stdlib_module_names)"]
    return set(programs.run(f"Python {target.python}", command).split())


def compile_bytecode(
    target: Platform, folder: Path, kept: cache.Cache, part: str = "", *, strict: bool = True
) -> None:
    """Lambda cannot write bytecode, so without this every cold start compiles every import."""
    # Zip files keep no exact times, so the bytecode must not be checked against them.
    flags = ["-qf", "--invalidation-mode", "unchecked-hash", "-s", str(folder), "-p", "/var/task"]
    if sum(1 for _ in (folder / part).rglob("*.py")) > _FILES_FOR_ONE_PROCESS:
        flags.append("-j0")
    command = [find(target, kept), "-IS", "-m", "compileall", *flags, str(folder / part)]
    programs.run("compiling bytecode", command, tolerated=0 if strict else _SOME_DID_NOT_COMPILE)
