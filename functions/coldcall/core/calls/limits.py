"""Rate limits: a count for each caller and tool, in windows that follow the clock."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

from coldcall.core.manifest.entries import Rate
from coldcall.core.protocol.errors import LimitReached, ToolError
from coldcall.core.protocol.request import Request, tenancy
from coldcall.core.questions.replay import digest
from coldcall.core.services import Services


def spend(request: Request, name: str, rate: Rate, services: Services) -> Callable[[], None]:
    """Count a call, and return what undoes that. A limit that cannot be counted refuses it."""
    now, subject = time.time(), request.caller.subject
    ends = (int(now) // rate.seconds + 1) * rate.seconds
    # Not by client, or a user could get a new allowance by registering a new one.
    who = ["user", subject] if subject else ["at", request.channel.address]
    tenant = tenancy(request.caller.claims, services.settings.identity_claims)
    key = f"rate#{digest([*who, name, rate.seconds, *([tenant] if tenant else ())])}#{ends}"
    with services.table.using(request) as store:
        if store.count(key, rate.calls, ends + 60):
            return lambda: _refund(request, key, services)
    raise LimitReached(
        f"Rate limit reached: {name} allows {rate.calls} calls in {rate.seconds} seconds. "
        f"Nothing was done. Retry in {math.ceil(ends - now)} seconds."
    )


def _refund(request: Request, key: str, services: Services) -> None:
    with suppress(ToolError), services.table.using(request) as store:
        store.uncount(key)
