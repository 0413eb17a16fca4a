"""Who may reach what. Lists and calls both ask `judge`, so they cannot disagree."""

from coldcall.core.auth.gate import Gate
from coldcall.core.manifest.entries import Access
from coldcall.core.protocol.catalog import Verdict
from coldcall.core.protocol.request import Caller


class AccessRules:
    def __init__(self, gate: Gate, required_groups: frozenset[str], anonymous: bool) -> None:
        self._offers_sign_in = gate.offers_sign_in
        self.sign_in = gate.sign_in
        """Whether there is any way to sign in. Without one, whatever has a rule stays closed."""
        self.required_groups = required_groups
        self.allow_anonymous = anonymous

    def invites(self, caller: Caller, access: Access) -> bool:
        """Whether signing in is all that a caller lacks. A client offers that for what it sees."""
        needs_more = self.required_groups or access.groups or access.scopes
        return self._offers_sign_in and caller.subject is None and not needs_more

    def judge(self, caller: Caller, access: Access | None) -> Verdict:
        if access and access.anonymous and self.allow_anonymous:
            return Verdict.ALLOWED
        if self.sign_in and caller.subject is None:
            return Verdict.SIGN_IN
        if access is None:
            return Verdict.HIDDEN
        for groups in self.required_groups, access.groups:
            if groups and groups.isdisjoint(caller.groups):
                return Verdict.HIDDEN
        if access.scopes <= caller.scopes:
            return Verdict.ALLOWED
        return Verdict.NEEDS_SCOPES if self.sign_in else Verdict.HIDDEN
