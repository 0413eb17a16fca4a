"""Counts what calls spend, in the table of lasting data.

Format 1 is a bare count under `quota#<key's digest>/1#<period>#<its end>`. It names no limit, so
one who changes plan keeps what they have spent.
"""

import math
import re
import time
from collections import Counter
from datetime import UTC, datetime
from functools import partial
from weakref import WeakKeyDictionary

from coldcall.core.protocol.errors import LimitReached, ToolError
from coldcall.core.protocol.request import Request
from coldcall.core.questions.replay import Replay, digest
from coldcall.core.services import Services
from coldcall.features.quotas.periods import PERIODS, end_of

_RATE = re.compile(rf"\s*([0-9]{{1,15}})\s*/\s*({'|'.join(PERIODS)})s?\s*")
_DAY = 86_400


class Quotas:
    def __init__(self, services: Services) -> None:
        self._data, self._task_seconds = services.data, services.settings.task_seconds
        self._payments = WeakKeyDictionary[Replay, Counter[str]]()

    def spend(
        self, request: Request, replay: Replay | None, key: str, rate: str, cost: int
    ) -> None:
        if not (isinstance(key, str) and key):
            raise TypeError("ctx.limit takes a key of text first, such as a tenant's id")
        if not (found := isinstance(rate, str) and _RATE.fullmatch(rate.lower())):
            raise ValueError(f'ctx.limit takes a rate like "1000/month", per {", ".join(PERIODS)}')
        if type(cost) is not int or cost < 0:
            raise ValueError("ctx.limit takes a whole number as its cost, of 0 or more")
        if replay is None or cost == 0:  # A hook also runs for lists and completions.
            return
        name = digest(["limit", key, found[2]])
        payments = self._payments.setdefault(replay, Counter())
        payments[name] += 1
        receipt = f"paid#{request.channel.task}/{name}#{payments[name]}"
        replay.once(name, partial(self._pay, request, key, int(found[1]), found[2], cost, receipt))

    def _pay(
        self, request: Request, key: str, limit: int, period: str, cost: int, receipt: str
    ) -> None:
        """A worker that dies loses its ledger, so a task keeps receipts for its next attempt."""
        if cost > limit:
            raise LimitReached(f"This would cost {cost}, and the quota is {limit} each {period}.")
        now, in_task = time.time(), request.channel.task is not None
        ends = end_of(period, now)
        with self._data.using(request, ToolError) as store:
            if in_task and store.read(receipt):
                return
            if store.count(f"quota#{digest(key)}/1#{period}#{ends}", limit, ends + _DAY, cost):
                if in_task:
                    store.write(receipt, b"-", int(now) + self._task_seconds, 0)
                return
        raise LimitReached(
            f"The quota of {limit} each {period} has no room for this. Retry in "
            f"{math.ceil(ends - now)} seconds, at {datetime.fromtimestamp(ends, UTC):%FT%TZ}."
        )
