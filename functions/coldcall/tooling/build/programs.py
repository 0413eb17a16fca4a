"""Runs the programs that a build needs, and turns their failures into its errors."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import uv

from coldcall.compiler.problems import BuildError, Problem


def run_uv(arguments: list[str], folder: Path, stdin: str = "", **environ: str) -> str:
    quiet = [] if arguments[0] == "workspace" else ["--quiet"]  # It would hide that one's answer.
    command = [uv.find_uv_bin(), *quiet, *arguments]
    name = " ".join(["uv", *(word for word in arguments[:2] if word.isalpha())])
    return run(name, command, cwd=folder, input=stdin, env=os.environ | environ)


@contextmanager
def building_afresh(packages: Iterable[Path]) -> Iterator[dict[str, str]]:
    """Variables for uv. setuptools would pack what earlier builds left in a package's build/."""
    with tempfile.TemporaryDirectory(prefix="coldcall-") as scratch:
        own = f"build/{Path(scratch).name}"  # It is relative, so that no two packages share it.
        (settings := Path(scratch, "setup.cfg")).write_text(f"[build]\nbuild_base = {own}\n")
        try:
            yield {"DIST_EXTRA_CONFIG": str(settings)}
        finally:
            for package in packages:
                shutil.rmtree(package / own, ignore_errors=True)


def run(name: str, command: list[str], tolerated: int = 0, **options: Any) -> str:
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode not in (0, tolerated):
        output = (done.stderr or done.stdout).strip()
        raise BuildError(Problem("pyproject.toml", 0, f"{name} failed:\n{output}"))
    return str(done.stdout)
