"""What source files import, read without running them."""

import ast
from collections.abc import Iterator
from pathlib import Path

from coldcall.compiler import scan

Places = dict[str, tuple[str, int]]
"""Dotted names, each with a file and a line that imports it."""


def of_tools(root: Path, *, guarded: bool) -> Places:
    """`guarded` includes the imports inside an `if` or a `try`."""
    found: Places = {}
    for path in scan.files(root):
        if path.suffix == ".py" and not scan.is_of_a_skill(root, path):
            file = path.relative_to(root).as_posix()
            for name, line in named(ast.parse(path.read_bytes()), file, guarded=guarded):
                found.setdefault(name, (file, line))
    return found


def on_loading(path: Path, root: Path) -> set[str]:
    """What a module imports outside its functions and classes."""
    tree = ast.parse(path.read_bytes())
    tree.body = [node for node in tree.body if not isinstance(node, ast.FunctionDef | ast.ClassDef)]
    return {name for name, _ in named(tree, path.relative_to(root).as_posix())}


def named(tree: ast.AST, file: str, *, guarded: bool = True) -> Iterator[tuple[str, int]]:
    """Every name that may be a module: `from a.b import c` gives a, a.b and a.b.c."""
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import | ast.ImportFrom):
            base: list[str] = []
            if isinstance(node, ast.ImportFrom):
                base += file.split("/")[: -node.level] if node.level else ()
                base += [node.module] if node.module else ()
            for alias in node.names:
                yield from ((name, node.lineno) for name in lineage(".".join([*base, alias.name])))
        elif guarded or not isinstance(node, ast.If | ast.Try):
            pending += ast.iter_child_nodes(node)


def lineage(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[: end + 1]) for end in range(len(parts))]


def module_at(file: str) -> str | None:
    """The module that a relative path holds, if it holds one."""
    folder, _, name = file.rpartition("/")
    if not name.endswith((".py", ".so")):
        return None
    stem = name.partition(".")[0]
    return f"{folder}/{stem}".strip("/").replace("/", ".").removesuffix(".__init__")
