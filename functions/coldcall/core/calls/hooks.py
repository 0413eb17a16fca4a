"""Functions that run around every tool, resource and prompt: policy, redaction, tenancy."""

from collections.abc import Callable
from typing import Any

from coldcall.core.api.call import Call
from coldcall.core.api.declarations import CALL_ROLES
from coldcall.core.calls import loading
from coldcall.core.calls.scope import Scope
from coldcall.core.manifest.targets import Declared


class Hooks:
    def __init__(self, root: str, listed: list[Declared]) -> None:
        self._root = root
        self._loaded: dict[str, list[Callable[..., Any]]] = {}
        self.listed = [hook for hook in listed if hook.role in CALL_ROLES]

    def load(self) -> None:
        """All load before any function runs, so a hook that fails to import stops the call."""
        if not self._loaded:
            found = [loading.load(self._root, declared) for declared in self.listed]
            self._loaded = {r: [f.subject for f in found if f.role == r] for r in CALL_ROLES}

    def before(self, scope: Scope, call: Call) -> None:
        for hook in self._loaded["before_call"]:
            if (returned := scope.call(hook, call)) is not None:
                raise TypeError(
                    f"The before_call hook {getattr(hook, '__name__', hook)} returned a "
                    f"{type(returned).__name__}, so the call was stopped. To refuse a call, raise "
                    "ToolError. To allow it, return None."
                )

    def after(self, scope: Scope, call: Call, value: Any) -> Any:
        for hook in self._loaded["after_call"]:
            replacement = scope.call(hook, call, value)
            value = value if replacement is None else replacement
        return value

    def failed(self, scope: Scope, call: Call, error: Exception) -> None:
        for hook in self._loaded["on_error"]:
            scope.call(hook, call, error)


NO_HOOKS = Hooks("", [])
