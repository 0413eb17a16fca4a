"""Whether a subscriber may still be told, which is asked before each attempt."""

from coldcall.core.manifest.entries import Entry
from coldcall.core.protocol.catalog import Verdict
from coldcall.core.protocol.errors import ProtocolError
from coldcall.core.protocol.request import Caller
from coldcall.core.services import Services
from coldcall.core.storage.table import Store
from coldcall.features.login import grants
from coldcall.features.login.gate import LoginGate

NOT_FOUND, FORBIDDEN = -32023, -32024


def has_left(services: Services, store: Store, caller: Caller) -> bool:
    """An access token outlives its sign-in by minutes. A subscription must not."""
    gate = services.gate
    if not isinstance(gate, LoginGate) or "jti" not in caller.claims:
        return False
    return grants.has_ended(store, caller) or ("sid" in caller.claims and not gate.allows(caller))


def objection(
    services: Services, store: Store, entry: Entry | None, caller: Caller
) -> ProtocolError | None:
    if entry is None:
        return ProtocolError("NotFound", code=NOT_FOUND, data={"kind": "event"})
    is_allowed = services.judge.judge(caller, entry.policy.access) is Verdict.ALLOWED
    if not is_allowed or has_left(services, store, caller):
        return ProtocolError("Forbidden", code=FORBIDDEN, data={"reason": "Access revoked"})
    return None
