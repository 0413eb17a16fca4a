"""The only place that wires the parts together."""

import os
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from coldcall.auth import modes
from coldcall.auth.access import AccessRules
from coldcall.auth.gate import Gate
from coldcall.aws.secrets import OVERLAP_SECONDS, ManagedSecrets, rotating_keys
from coldcall.aws.store import AwsStore
from coldcall.aws.telemetry import Telemetry
from coldcall.calls import limits
from coldcall.calls.pipeline import Pipeline
from coldcall.clock.refreshing import Refreshing
from coldcall.codec import Json
from coldcall.environment import Environment
from coldcall.executors.executor import Services
from coldcall.manifest.storage import Manifest
from coldcall.protocol.catalog import Catalog
from coldcall.protocol.errors import ToolError
from coldcall.protocol.exchange import Exchange
from coldcall.protocol.resources import Resources
from coldcall.protocol.server import Server
from coldcall.secrets import EnvironmentSecrets, Secrets
from coldcall.store import FOR_EVER, Store, Table
from coldcall.transport import gateway, queue
from coldcall.transport.http import HttpEndpoint, Pages, plain_error

if TYPE_CHECKING:
    from coldcall.aws.bucket import Bucket
    from coldcall.belongings.files import Shelf
    from coldcall.connections.accounts import Accounts
    from coldcall.pages.site import Site
    from coldcall.tasks.service import Tasks

_REPLY_SECONDS = 0.5
"""Kept back from the function's time, to answer in after a tool has been stopped."""
_NO_TABLE = "This needs the stack's table, which is switched off. Deploy with Tasks=true."
_NO_DATA_TABLE = "This needs a table of lasting data, and COLDCALL_DATA_TABLE names none."
_NO_BUCKET = "This needs a bucket, and COLDCALL_BUCKET names none."


class Application:
    """One project, ready to serve. Local runs and tests pass their own parts by keyword."""

    def __init__(
        self,
        root: str,
        manifest: Manifest,
        environ: Mapping[str, str],
        *,
        gate: Gate | None = None,
        store: Store | None = None,
        data: Store | None = None,
        data_keys: Refreshing[list[str]] | None = None,
        shelf: "Callable[[], Shelf] | None" = None,
        download: Callable[[str], gateway.HttpResponse] | None = None,
        tokens: Mapping[str, str] | None = None,
        more_origins: Callable[[str], object] = lambda origin: False,
        attended: bool = False,
    ) -> None:
        env, settings = Environment(environ), manifest.settings
        self._timeout = settings.timeout_seconds
        self.telemetry = Telemetry(env.service or settings.name)

        fixed_keys = _keys(env.key_secret_id, env.key, env.key_overlap_seconds)
        self.gate = gate = gate or modes.gate_for(env, manifest, fixed_keys)
        self._rules = rules = AccessRules(
            gate.sign_in, env.required_groups, settings.allow_anonymous
        )

        secrets: Secrets = EnvironmentSecrets(environ)
        if env.secrets_prefix:
            secrets = ManagedSecrets(env.secrets_prefix, env.mapped_secrets)
        self._store = store = store or (AwsStore(env.table, env.queue_url) if env.table else None)
        table = Table(store, _NO_TABLE, self.telemetry.report)
        self._data = data = data or (AwsStore(env.data_table, None) if env.data_table else None)
        tasks: Callable[[], Tasks] = cache(lambda: _tasks(services, rules, self._pipeline))
        catalog = Catalog(manifest, rules)
        services = Services(
            root=root,
            settings=settings,
            catalog=catalog,
            logger=self.telemetry.logger,
            secrets=secrets,
            state_keys=_keys(env.state_secret_id, env.state_key),
            table=table,
            data=Table(data, _NO_DATA_TABLE, self.telemetry.report),
            data_keys=data_keys or _keys(env.data_secret_id, env.data_key, FOR_EVER),
            tasks=tasks,
            accounts=cache(lambda: _accounts(services, tokens or {})),
            shelf=shelf or partial(_bucket, env),
            shared={},
            attended=attended,
        )

        resources = Resources(manifest, catalog)
        self._pipeline = Pipeline(manifest, resources, services)
        self.server = Server(manifest, catalog, resources, self._pipeline, tasks)
        origins = {origin.lower().rstrip("/") for origin in (*settings.origins, *env.origins)}
        self._http = HttpEndpoint(
            self.server,
            gate,
            env.path,
            lambda origin: origin.lower() in origins or bool(more_origins(origin)),
            self.telemetry.report,
            _pages(env, gate, services, self.telemetry.report) if manifest.has_page else None,
            download or (partial(_download, env) if env.bucket else None),
        )

    @property
    def spoiled(self) -> bool:
        """Whether this process should end once it has answered."""
        return self._pipeline.spoiled

    def handle(self, event: Any, context: Any) -> Json:
        if self._store and (messages := queue.read(event)):
            failed = [m.id for m in messages if not self._deliver(self._store, m.body, context)]
            return queue.reply(failed)

        exchange = Exchange(request_id_of(context), self._timeout, seconds_left_in(context))
        try:
            response = self._http.serve(gateway.read(event), exchange)
        except gateway.BadEvent as error:
            exchange.outcome = "bad_event"
            response = plain_error(400, exchange.outcome, str(error))
        exchange.status = response.status
        self.telemetry.audit(exchange.record())
        return response.to_gateway()

    def _deliver(self, store: Store, body: str, context: Any) -> bool:
        from coldcall.tasks.worker import Worker  # The endpoint never pays for it.

        worker = Worker(store, self._data, self.server.manifest, self._rules, self._pipeline.call)
        seconds = seconds_left_in(context)
        exchange = Exchange(request_id_of(context), seconds, seconds)
        try:
            return worker.deliver(body, exchange)
        except Exception:
            self.telemetry.report(exchange.id)
            exchange.outcome = "internal_error"
            return False
        finally:
            self.telemetry.audit(exchange.record())


def _tasks(services: Services, rules: AccessRules, pipeline: Pipeline) -> "Tasks":
    from coldcall.tasks.service import Tasks  # Paid for by the first task.

    spend = partial(limits.spend, services=services)
    return Tasks(services.table, services.catalog.manifest, rules, spend, pipeline.guard)


def _accounts(services: Services, given: Mapping[str, str]) -> "Accounts":
    from coldcall.connections.accounts import Accounts  # Paid for by the first connection.

    return Accounts(
        services.data, services.data_keys, services.table, services.settings, dict(given)
    )


def _bucket(env: Environment) -> "Bucket":
    from coldcall.aws.bucket import Bucket  # Paid for by the first file.

    if not env.bucket:
        raise ToolError(_NO_BUCKET)
    return Bucket(env.bucket, env.files_url)


def _download(env: Environment, key: str) -> gateway.HttpResponse:
    from coldcall.transport.downloads import redirect

    return redirect(_bucket(env).locate, key)


def _pages(
    env: Environment, gate: Gate, services: Services, report: Callable[[str], None]
) -> Pages:
    base, problem = f"{env.origin}/pages/", None
    if not env.url:
        problem = "COLDCALL_URL is not set"
    elif not services.table.exists:
        problem = "open questions need the stack's table. Deploy with Tasks=true"
    elif gate.has_issuer and not env.page_client_id:
        problem = "the page has no OAuth client to sign in with. Deploy with PageClientId"

    @cache
    def site() -> "Site":
        from coldcall.pages.site import Site  # Jinja and Authlib are paid for by the first page.

        return Site(base, problem, gate, env, services, report)

    return Pages(lambda *request: site().serve(*request), None if problem else base)


def _keys(
    secret_id: str, literal: str, overlap_seconds: float = OVERLAP_SECONDS
) -> Refreshing[list[str]] | None:
    if secret_id:
        return Refreshing(lambda: rotating_keys(secret_id, overlap_seconds))
    return Refreshing(lambda: [literal]) if literal else None


def request_id_of(context: Any) -> str:
    return getattr(context, "aws_request_id", None) or os.urandom(16).hex()


def seconds_left_in(context: Any) -> float:
    if not hasattr(context, "get_remaining_time_in_millis"):
        return 900
    seconds: float = context.get_remaining_time_in_millis() / 1000
    return seconds - min(_REPLY_SECONDS, seconds / 2)
