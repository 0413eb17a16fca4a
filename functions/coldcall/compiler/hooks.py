"""Lists the project's hooks, in the order that they run."""

import inspect
import io
import tokenize
from contextlib import suppress
from pathlib import Path

from coldcall.compiler.problems import Problem
from coldcall.compiler.scan import Scan
from coldcall.core.api.declarations import HOOK_ROLES
from coldcall.core.calls import loading
from coldcall.core.manifest.targets import Declared

_PARAMETERS = {
    "authenticate": ["token", "verified"],
    "before_call": ["call"],
    "on_list": ["ctx", "tool"],
}


def listed(scanned: Scan, root: Path, problems: list[Problem]) -> list[Declared]:
    hooks: list[Declared] = []
    for found in scanned.found:
        if (role := found.declaration.role) in HOOK_ROLES:
            parameters = _PARAMETERS.get(role, ["call", "outcome"])
            try:
                inspect.signature(found.declaration.subject).bind(*parameters)
            except TypeError:
                problems.append(found.problem(f"it must take ({', '.join(parameters)})."))
            if role == "authenticate" and (first := [h for h in hooks if h.role == role]):
                message = f"{first[0].module} has one too, and only one can decide. Merge them."
                problems.append(found.problem(message))
            elif found.declared in hooks:
                problems.append(found.problem("another hook here has its name. Rename one."))
            hooks.append(found.declared)
    # A local server goes on without a broken module, but never without its policy. A hook with no
    # key is one that cannot be loaded, so every call fails.
    for path in filter(_names_a_hook, scanned.broken):
        module = ".".join(path.relative_to(root).with_suffix("").parts)
        hooks.append(Declared(module, "before_call", ""))
    if scanned.lost:
        hooks.append(Declared(loading.PACKAGE, "before_call", ""))
    return hooks


def _names_a_hook(path: Path) -> bool:
    """It declares nothing and may not parse, but it cannot use a decorator without importing it."""
    lines = io.StringIO(path.read_text(encoding="utf-8-sig", errors="replace"))
    with suppress(SyntaxError, tokenize.TokenError):
        return any(token.string in HOOK_ROLES for token in tokenize.generate_tokens(lines.readline))
    return False
