"""Where a user's things are kept. All of one subject's can be found together, and erased.

A user's home is named for their issuer and tenant. One who was here before `identity_claims` named
that tenant stays in their earlier home, whose `heir` item says which tenant has taken it.
"""

from itertools import combinations
from weakref import WeakKeyDictionary

from coldcall.core.questions.links import User
from coldcall.core.questions.replay import digest
from coldcall.core.storage.table import FOR_EVER, Store

_without_inheritance = WeakKeyDictionary[Store, set[str]]()
"""Users who need no look-up again, since nothing writes to an earlier home but its heir."""


def user_prefix(user: User) -> str:
    """In the table that lasts. The part before the slash is the partition."""
    return f"user#{digest(user.subject)}/{digest([user.issuer, user.tenant])[:16]}#"


def home(store: Store, user: User) -> str:
    """What the keys of the user's values and connections start with."""
    own = user_prefix(user)
    if not user.tenant or own in _without_inheritance.get(store, ()):
        return own
    earlier = [
        user_prefix(user._replace(tenant=dict(claims)))
        for count in reversed(range(len(user.tenant)))
        for claims in combinations(user.tenant.items(), count)
    ]
    for prefix in earlier:
        heir = store.read(f"{prefix}heir")
        if heir and heir.data.decode() == own:
            return prefix
        is_free = heir is None or heir.data.decode() in earlier
        if is_free and store.keys(prefix) and not store.keys(own):
            # Whoever wins, all who race for it then read the same heir.
            store.write(f"{prefix}heir", own.encode(), FOR_EVER, heir.version if heir else 0)
            return home(store, user)
    _without_inheritance.setdefault(store, set()).add(own)
    return own


def file_prefix(subject: str | None) -> str:
    """In the bucket."""
    return f"{digest(subject)}/"
