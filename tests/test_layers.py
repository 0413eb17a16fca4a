"""Imports point inward, no file imports itself by way of others, and a name means one thing."""

import ast
import graphlib
from collections import Counter

import pytest

from support import REPOSITORY

PACKAGE = REPOSITORY / "functions" / "coldcall"
TREES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(path.read_text())
    for path in PACKAGE.rglob("*.py")
}

# From the inside out. Each may import those before it.
LAYERS = [
    *("codec", "environment", "secrets", "clock", "manifest", "protocol", "schema", "store"),
    "search",
    *(
        "rounds",
        "belongings",
        "api",
        "connections",
        "tasks",
        "aws",
        "executors",
        "calls",
        "auth",
        "transport",
        "pages",
        "application",
    ),
    *("__init__", "compiler", "local", "handler", "testing", "cli", "__main__"),
]
WITHOUT_IO = {"os", "socket", "subprocess", "threading", "signal", "http", "urllib3"}


def imported_by(module):
    """Lazy imports and those for type checkers count too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def own_imports(module):
    names = [n.removeprefix("coldcall.") for n in imported_by(module) if n.startswith("coldcall.")]
    return {name if name in TREES else name.rpartition(".")[0] for name in names} - {""}


@pytest.mark.parametrize("layer", sorted({module.split(".")[0] for module in TREES}))
def test_a_layer_imports_only_those_inside_it(layer):
    modules = [module for module in TREES if module.split(".")[0] == layer]
    inner = {name.split(".")[0] for module in modules for name in own_imports(module)}
    assert inner <= set(LAYERS[: LAYERS.index(layer) + 1])
    libraries = {name.split(".")[0] for module in modules for name in imported_by(module)}
    assert layer == "aws" or not libraries & {"boto3", "botocore"}
    assert layer != "protocol" or not libraries & WITHOUT_IO


def test_no_files_form_a_cycle():
    graph = {module: own_imports(module) for module in TREES}
    assert "calls.pipeline" in graph["application"]
    graphlib.TopologicalSorter(graph).prepare()


def test_no_class_name_is_used_twice():
    nodes = [node for tree in TREES.values() for node in ast.walk(tree)]
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
