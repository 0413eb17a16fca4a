"""Ends a transaction that a call has left open on a `@per_instance` client.

Drivers are known by their packages' names, so none is imported. A function that ends a transaction
returns whether it had written anything, or a coroutine that does.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

_HAS_WRITTEN = "select txid_current_if_assigned() where txid_current_if_assigned() is not null"
_IDLE, _OPEN = 0, 2  # libpq's states of a transaction.

Driver = Callable[[Any], Callable[[], Any] | None]


class Open(NamedTuple):
    roll_back: Callable[[], Any]
    spoils: bool
    """Whether the client cannot be used after it."""


def left_open(client: Any) -> Iterator[Open]:
    """In the client, or in the connections that it holds as its own attributes or items."""
    for each in [client] if _driver_of(client) else _parts(client):
        if (driver := _driver_of(each)) and (end := driver(each)):
            yield Open(end, spoils=driver is _asyncpg)


def _parts(client: Any) -> Iterable[Any]:
    if type(client) is dict:
        return client.values()
    return (
        client if isinstance(client, tuple | list) else [*getattr(client, "__dict__", {}).values()]
    )


def _driver_of(client: Any) -> Driver | None:
    kind: type = type(client)
    return _driver(kind)


@cache
def _driver(kind: type) -> Driver | None:
    names = [(base.__module__.partition(".")[0], base.__name__) for base in kind.__mro__]
    is_connection = all(hasattr(kind, name) for name in ("cursor", "commit", "rollback"))
    known = (_DRIVERS[name] for name in names if name in _DRIVERS)
    return next(known, _any_other if is_connection else None)


def _psycopg(db: Any) -> Callable[[], Any] | None:
    def end() -> bool:
        wrote = _has_written(db)
        db.rollback()
        if db.info.transaction_status != _IDLE:  # psycopg2 knows nothing of a plain BEGIN.
            db.cursor().execute("rollback")
        return wrote

    return None if db.closed or db.info.transaction_status == _IDLE else end


def _psycopg_async(db: Any) -> Callable[[], Any] | None:
    async def end() -> bool:
        is_open = db.info.transaction_status == _OPEN
        wrote = not is_open or bool((await db.execute(_HAS_WRITTEN)).rowcount)
        await db.rollback()
        return wrote

    return None if db.closed or db.info.transaction_status == _IDLE else end


def _has_written(db: Any) -> bool:
    """One that has failed cannot be asked, and would have committed nothing."""
    if db.info.transaction_status != _OPEN:
        return True
    with db.cursor() as cursor:
        cursor.execute(_HAS_WRITTEN)
        return bool(cursor.rowcount)


def _asyncpg(db: Any) -> Callable[[], Any] | None:
    async def end() -> bool:
        try:
            return bool(await db.fetchval(_HAS_WRITTEN))
        finally:
            await db.execute("rollback")  # It goes on counting its `Transaction`, so it is spoiled.

    return end if not db.is_closed() and db.is_in_transaction() else None


def _sqlite(db: Any) -> Callable[[], Any] | None:
    def end() -> bool:
        db.rollback()
        return wrote

    # With autocommit=False one is always open, whether or not anything was written.
    wrote = db.in_transaction and getattr(db, "autocommit", None) is not False
    return end if db.in_transaction else None


def _any_other(db: Any) -> Callable[[], Any]:
    """PEP 249 has no way to ask whether a transaction is open."""
    end: Callable[[], Any] = db.rollback
    return end


def _sqlalchemy_connection(db: Any) -> Callable[[], Any] | None:
    def end() -> bool:
        wrote = _sqlalchemy_has_written(db)
        db.rollback()
        return wrote

    return end if db.in_transaction() else None


def _sqlalchemy_has_written(db: Any) -> bool:
    if db.invalidated or db.dialect.name != "postgresql":
        driver = None if db.invalidated else db.connection.driver_connection
        return bool(getattr(driver, "in_transaction", False))
    return db.exec_driver_sql(_HAS_WRITTEN).first() is not None


def _sqlalchemy_session(session: Any) -> Callable[[], Any] | None:
    def end() -> bool:
        wrote = bool(session.new or session.deleted or any(map(session.is_modified, session.dirty)))
        if session.in_transaction() and session.bind is not None and not wrote:
            wrote = not session.is_active or _sqlalchemy_has_written(session.connection())
        session.rollback()
        session.expunge_all()  # Or the next caller would get these rows without a query.
        return wrote

    return end if session.in_transaction() or session.identity_map else None


def _sqlalchemy_async(sync: str, driver: Driver, db: Any) -> Callable[[], Any] | None:
    end = getattr(db, sync) and driver(getattr(db, sync))
    return end and partial(db.run_sync, lambda _: end())


_DRIVERS: Mapping[tuple[str, str], Driver] = {
    ("psycopg", "Connection"): _psycopg,
    ("psycopg", "AsyncConnection"): _psycopg_async,
    ("psycopg2", "connection"): _psycopg,
    ("asyncpg", "Connection"): _asyncpg,
    ("sqlite3", "Connection"): _sqlite,
    ("sqlalchemy", "Connection"): _sqlalchemy_connection,
    ("sqlalchemy", "Session"): _sqlalchemy_session,
    ("sqlalchemy", "scoped_session"): lambda scoped: _sqlalchemy_session(scoped()),
    ("sqlalchemy", "AsyncSession"): partial(_sqlalchemy_async, "sync_session", _sqlalchemy_session),
    ("sqlalchemy", "AsyncConnection"): partial(
        _sqlalchemy_async, "sync_connection", _sqlalchemy_connection
    ),
}
