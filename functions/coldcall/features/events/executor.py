"""Runs an event's function, as one subscriber."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, get_type_hints

from coldcall.core.calls import loading
from coldcall.core.calls.executor import Executor
from coldcall.core.calls.run import Run
from coldcall.core.codec import Json
from coldcall.core.functions import filtering
from coldcall.core.schema import encoding, parameters
from coldcall.core.schema.arguments import Binder
from coldcall.features.events.emitting import delivering
from coldcall.features.events.target import EventTarget


class EventExecutor(Executor[EventTarget]):
    def load(self) -> None:
        _ = self._function

    def bind(self, arguments: Json, checked: Json) -> Json:
        return self.binder.bind(self._function, arguments, checked)

    @cached_property
    def convert(self) -> Callable[[Any], Any]:
        """From the JSON that was emitted to its type. Raises `ValueError`."""
        return parameters.converters(self._function, [self.target.emitted])[self.target.emitted]

    def payload(self, run: Run, emitted: Any, values: Json) -> Json | None:
        call, target = run.start(values), self.target
        keywords = values | ({target.context: call.ctx} if target.context else {})
        run.scope.call(delivering.set, True)
        value = run.scope.call(lambda: self._function(self.convert(emitted), **keywords))
        run.require_commit()
        if value is None:
            return None
        if target.filtered:
            value = filtering.filtered(value, get_type_hints(self._function)["return"])
        data: Json = encoding.plain(value)
        if self._output and self._output.problems(data, "payload"):
            raise TypeError(f"The payload of {self.entry.name} does not fit its return type")
        return data

    @cached_property
    def binder(self) -> Binder:
        return self.binder_for(self.entry.input_schema, self.target.binding)

    @cached_property
    def _function(self) -> Callable[..., Any]:
        function: Callable[..., Any] = loading.load(
            self.services.root, self.target.declared
        ).subject
        return function


EXECUTOR = EventExecutor
