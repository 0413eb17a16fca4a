"""Calls one route of an HTTP service."""

from functools import cached_property

from coldcall.api.call import Call
from coldcall.api.content import ToolResult
from coldcall.codec import Json
from coldcall.executors.executor import Executor
from coldcall.executors.upstream.bodies import is_json_patch
from coldcall.executors.upstream.service import Service
from coldcall.manifest.targets import Binding, RouteTarget
from coldcall.schema.arguments import Binder
from coldcall.schema.coercion import Manner

# As for a function, but a service that is sent 5.0 for 5 may refuse it.
_MANNER = Manner(decode_text=True, drop_nulls=True, keep_integers=True)


class RouteExecutor(Executor[RouteTarget]):
    _service: Service | None = None

    def check(self, arguments: Json) -> Json:
        patches = is_json_patch(self.target.route, arguments)
        return (self._patch_binder if patches else self.binder).check(arguments)

    def bind(self, arguments: Json, checked: Json) -> Json:
        """Hooks see the document's own names, as the service does."""
        return self.target.route.under_own_names(checked)

    def confirmation(self, call: Call) -> str:
        from coldcall.executors.upstream import wording  # Paid for by a route that confirms.

        confirm = self.entry.policy.confirm
        assert confirm and confirm.question is not None
        values = wording.values(self.entry.input_schema, self.target.route, call.arguments)
        return wording.WholeNames().vformat(confirm.question, (), values)

    def load(self) -> None:
        if self._service is None:
            upstream = self.target.upstream
            if upstream is None:
                from coldcall.executors.upstream import declared

                assert self.target.declared
                upstream = declared.upstream(self.services.root, self.target.declared)
            # The routes of one service share its connections and its token.
            key = repr(self.target.declared or upstream)
            self._service = self.services.shared.setdefault(key, Service(upstream))

    def run(self, call: Call) -> ToolResult:
        assert self._service
        route, schema = self.target.route, self.entry.output_schema
        return self._service.call(route, call.arguments, call.ctx, schema)

    @cached_property
    def binder(self) -> Binder:
        return self._binder(self.entry.input_schema)

    @cached_property
    def _patch_binder(self) -> Binder:
        return self._binder(self.target.route.json_patch or {})

    def _binder(self, schema: Json) -> Binder:
        known, aliases = schema.get("properties", {}), self.target.route.aliases
        # A model may have read the service's own name for an argument in a description.
        binding = Binding(aliases={k: [*ns, k] for k, ns in aliases.items() if ns[0] in known})
        # In a patch, null asks to remove a value. Where the schema has no null, that is refused.
        route = self.target.route
        patches = route.body and (route.method == "PATCH" or "merge-patch" in route.body.type)
        manner = _MANNER._replace(drop_nulls=not patches)
        return Binder(schema, self.target.input.engine, binding, (), manner)


EXECUTOR = RouteExecutor
