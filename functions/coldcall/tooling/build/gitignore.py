"""Which of a project's files git ignores, as git itself tells it."""

import os
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from coldcall.compiler import project


def rules(root: Path, names: Collection[str]) -> dict[str, str]:
    """For each of these paths that is ignored, or links to what is, the rule's file and line."""
    if not shutil.which("git"):
        return {}
    if _ask(root, [project.FILE]) == {}:
        return _rules(root, names)
    # No repository holds the project yet, but its own .gitignore says what is private.
    with TemporaryDirectory() as empty:
        _git(root, "init", "--bare", empty)
        return _rules(root, names, f"--git-dir={empty}", f"--work-tree={root}")


def _rules(root: Path, names: Collection[str], *flags: str) -> dict[str, str]:
    """Each folder is asked apart, since git looks neither behind a link nor into a submodule."""
    folders: dict[Path, list[tuple[str, str]]] = defaultdict(list)
    for name in names:
        path = root / name
        for place in {path.parent.resolve() / path.name, path.resolve()}:
            folder = next(parent for parent in place.parents if parent.is_dir())
            folders[folder].append((f"./{place.relative_to(folder)}", name))
    found: dict[str, str] = {}
    for folder, files in folders.items():
        ignored = _ask(folder, [file for file, _ in files], *flags) or {}
        found |= {name: ignored[file] for file, name in files if file in ignored}
    return found


def _ask(folder: Path, files: list[str], *flags: str) -> dict[str, str] | None:
    """None outside a repository."""
    done = _git(folder, *flags, "check-ignore", "-v", "-z", "--stdin", given="\0".join(files))
    if done.returncode > 1:
        return None
    fields = os.fsdecode(done.stdout).split("\0")
    records = (fields[start : start + 4] for start in range(0, len(fields) - 1, 4))
    return {file: f"{source}:{line}" for source, line, rule, file in records if rule[0] != "!"}


def _git(folder: Path, *arguments: str, given: str = "") -> subprocess.CompletedProcess[bytes]:
    # In one of git's hooks, these name a repository by a path that is relative to its top.
    places = "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"
    env = {name: value for name, value in os.environ.items() if name not in places}
    command = ["git", *arguments]
    return subprocess.run(
        command, input=os.fsencode(given), cwd=folder, env=env, capture_output=True
    )
