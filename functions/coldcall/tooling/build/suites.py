"""Removes the test suites that packages ship, unless something else imports them."""

import ast
import re
import shutil
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from coldcall.tooling.build import imports

NAME = "tests"
"""Only folders of this name. `test` and `testing` are often a library, as in django.test."""

_MENTION = re.compile(rb"\btests\b")
_IMPORT = re.compile(rb"\b(?:from +\S+ +)?import +(?:\([^)]*\)|.*)")


def remove(folder: Path, imported: Iterable[str]) -> None:
    sources = [path.relative_to(folder).as_posix() for path in folder.rglob("*.py")]
    unused = {_suite_of(file) for file in sources if Path(file).match("test_*.py")} - {""}
    unused -= set(imported)
    # A conftest.py is read by pytest alone.
    unread = {file for file in sources if Path(file).name != "conftest.py"}
    while reached := {file for file in unread if _suite_of(file) not in unused}:
        unread -= reached
        for file in reached:
            unused -= _used_by(file, (folder / file).read_bytes(), unused)
    for suite in unused:
        shutil.rmtree(folder / suite.replace(".", "/"))


def _suite_of(file: str) -> str:
    """The dotted name of the outermost `tests` around a file, or "" if there is none."""
    before, found, _ = f"/{file}".partition(f"/{NAME}/")
    return f"{before}/{NAME}"[1:].replace("/", ".") if found and "." not in before else ""


def _used_by(file: str, source: bytes, suites: set[str]) -> set[str]:
    if not _MENTION.search(source):
        return set()
    tree = _parse(source)
    names = {name for name, _ in imports.named(tree, file)}
    package = ".".join(file.split("/")[:-1])
    for node in ast.walk(tree):  # As import_module() and importlib.resources are given them.
        text = node.value if isinstance(node, ast.Constant) else None
        if isinstance(text, str) and f".{NAME}" in text and " " not in text:
            names.update(imports.lineage(package + text if text[0] == "." else text))
    return suites & names


def _parse(source: bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        with suppress(SyntaxError):
            return ast.parse(source)
        # It is written for a later Python than this one, but its imports can still be read.
        tree = ast.parse("")
        for statement in _IMPORT.findall(source.replace(b"\\\n", b" ")):
            with suppress(SyntaxError):
                tree.body += ast.parse(statement).body
        return tree
