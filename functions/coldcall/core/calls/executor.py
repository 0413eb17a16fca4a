"""What the pipeline asks of every kind of target. Only `run` has no default."""

import importlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

from coldcall.core.api.call import Call
from coldcall.core.calls import results
from coldcall.core.codec import Json
from coldcall.core.manifest.entries import Entry
from coldcall.core.manifest.targets import Binding, kind_of
from coldcall.core.protocol.outcomes import Complete, Outcome
from coldcall.core.protocol.request import Request
from coldcall.core.schema.arguments import Binder
from coldcall.core.schema.validation import Validator, validator_for
from coldcall.core.services import Services

T = TypeVar("T")


class Executor(Generic[T]):
    """One is made for each entry, at its first call, and kept. Its methods are called in this
    order, and those from `bind` on run in the call's scope. They may return a coroutine.
    """

    hooked = True
    """Whether the project's hooks run around it."""
    options: Mapping[str, Any] = {}
    """As the author wrote them, where `load` has set them. A function can be only there."""

    def __init__(self, entry: Entry, services: Services) -> None:
        self.entry = entry
        self.target = cast(T, entry.target)
        self.services = services

    def inner(self, request: Request, arguments: Json) -> tuple[Entry, Json] | None:
        """The call that this one only stands for, once the caller has been admitted to it."""
        return None

    def check(self, arguments: Json) -> Json:
        """The arguments decoded, if they fit the schema. Raises `BadArguments`."""
        if self.entry.target.input.engine == "unchecked":
            ignored = set(self.services.settings.ignore_arguments) - self._members.keys()
            return {name: value for name, value in arguments.items() if name not in ignored}
        return self.binder.check(arguments)

    def load(self) -> None:
        """Import what lasts for the life of the process."""

    def bind(self, arguments: Json, checked: Json) -> Json:
        """The values that hooks see, from what `check` was given and what it returned."""
        return checked

    def confirmation(self, call: Call) -> Any:
        """What to ask the user first, or None."""
        assert self.entry.policy.confirm
        question, values = self.entry.policy.confirm.question, self.defaults() | call.arguments
        if question is not None:
            from coldcall.core.schema.prose import Prose  # Paid for by the first confirmation.

            return Prose().vformat(question, (), values)
        from coldcall.core.schema.defaults import names  # It imports inspect, which is slow.

        wording = self.options["confirm"]
        if "ctx" not in values or "ctx" not in self._members:
            values["ctx"] = call.ctx
        return wording(**{name: values[name] for name in names(wording) if name in values})

    def defaults(self) -> Json:
        """What a confirmation says for an argument that was not sent."""
        return defaults_of(self._members)

    def ask_first(self, call: Call) -> Any:
        """Ask what a background call needs to know before it becomes a task."""

    def run(self, call: Call) -> Any:
        """Anything that a tool's function could return. `after_call` hooks see it and may change
        it, so it must not be a value that outlasts the call.
        """
        raise NotImplementedError

    def outcome(self, value: Any, request: Request) -> Outcome:
        return Complete(results.result(value, self.entry, self._output, request))

    def hides_crash(self, ending: Outcome | BaseException | None) -> bool:
        """Whether an ending that looks deliberate may stand for an unexpected error."""
        return False

    def some_values(self, arguments: Json) -> Json:
        """`check` and `bind` for a few of the arguments, as completions and templates have them."""
        return arguments

    def suggest(self, name: str, typed: str, others: Json, call: Call) -> Any:
        """The completions of an argument."""
        return ()

    @cached_property
    def binder(self) -> Binder:
        return self.binder_for(self.entry.input_schema, Binding())

    def binder_for(self, schema: Json, binding: Binding) -> Binder:
        ignored = self.services.settings.ignore_arguments
        return Binder(schema, self.entry.target.input.engine, binding, ignored)

    @cached_property
    def _output(self) -> Validator | None:
        schema, engine = self.entry.output_schema, self.entry.target.output.engine
        return None if schema is None or engine == "unchecked" else validator_for(schema, engine)

    @property
    def _members(self) -> Json:
        return dict(self.entry.input_schema.get("properties", {}))


def defaults_of(members: Json) -> Json:
    """The default of each of a schema's properties, or None."""
    return {name: m.get("default") if isinstance(m, dict) else None for name, m in members.items()}


def executor_for(entry: Entry, services: Services) -> Executor[Any]:
    """A kind's module is imported by its first call, and names its class as `EXECUTOR`."""
    module = importlib.import_module(f"coldcall.{kind_of(entry.target)}.executor")
    executor: Executor[Any] = module.EXECUTOR(entry, services)
    return executor
