"""Imports the user's modules, one at a time and only when a request needs one."""

import importlib
import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType

from coldcall.core.api.declarations import Declaration, declared_in
from coldcall.core.manifest.targets import Declared

PACKAGE = "tools"


def mount(root: str) -> None:
    """Make `root`/tools the package `tools`, whatever else of that name is installed."""
    folder = os.path.join(os.path.abspath(root), PACKAGE)
    if list(getattr(sys.modules.get(PACKAGE), "__path__", ())) == [folder]:
        return
    unmount()
    init = os.path.join(folder, "__init__.py")
    spec = spec_from_file_location(PACKAGE, init) if os.path.exists(init) else None
    spec = spec or ModuleSpec(PACKAGE, None, is_package=True)
    spec.submodule_search_locations = [folder]
    sys.modules[PACKAGE] = package = module_from_spec(spec)
    try:
        if spec.loader:
            spec.loader.exec_module(package)
    except BaseException:
        unmount()
        raise


def unmount() -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] == PACKAGE]:
        del sys.modules[name]


def module(root: str, name: str) -> ModuleType:
    mount(root)
    return importlib.import_module(name)


def declarations(root: str, name: str, role: str) -> list[Declaration]:
    return [each for each in declared_in(module(root, name)) if each.role == role]


def load(root: str, declared: Declared) -> Declaration:
    name, role, key = declared
    for declaration in declarations(root, name, role):
        if declaration.key == key:
            return declaration
    raise LookupError(f"{name} declares no {role} {key!r}: the manifest is out of date")
