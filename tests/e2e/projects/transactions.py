"""Each driver's connection is kept by `@per_instance`, and used without a `with` block."""

import inspect
import os

import asyncpg
import psycopg
import psycopg2
import sqlalchemy
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import Session

from coldcall import Context, NotFound, ToolError, per_instance, tool

URL = os.environ["DATABASE_URL"]
SYNC, ASYNC = URL.replace("://", "+psycopg://"), URL.replace("://", "+asyncpg://")


async def done(value):
    return await value if inspect.isawaitable(value) else value


def committing_at_the_end():
    db = psycopg.connect(URL)
    yield db
    db.commit()
    db.close()


def kept(make):
    async def client():
        return await done(make())

    return per_instance(client)


CLIENTS = {
    "psycopg": per_instance(lambda: psycopg.connect(URL)),
    "psycopg_yielded": per_instance(committing_at_the_end),
    "psycopg_async": kept(lambda: psycopg.AsyncConnection.connect(URL)),
    "psycopg2": per_instance(lambda: psycopg2.connect(URL)),
    "asyncpg": kept(lambda: asyncpg.connect(URL)),
    "sqlalchemy": per_instance(lambda: sqlalchemy.create_engine(SYNC).connect()),
    "sqlalchemy_session": per_instance(lambda: Session(sqlalchemy.create_engine(SYNC))),
    "sqlalchemy_async": kept(lambda: create_async_engine(ASYNC).connect()),
    "sqlalchemy_async_session": kept(lambda: AsyncSession(create_async_engine(ASYNC))),
}


async def first_value(driver, db, sql):
    if driver == "asyncpg":
        return await db.fetchval(sql)
    if driver.startswith("sqlalchemy"):
        return await done(db.scalar(sqlalchemy.text(sql)))
    cursor = db.cursor()
    await done(cursor.execute(sql))
    return (await done(cursor.fetchone()))[0]


@tool
async def work(driver: str, ending: str, ctx: Context) -> str:
    """Set a tenant and write a row. Returns the tenant that it found."""
    db = await done(CLIENTS[driver]())
    transaction = db
    if driver == "asyncpg":
        await (transaction := db.transaction()).start()
    found = await first_value(driver, db, "select current_setting('app.tenant', true)")
    await first_value(driver, db, f"select set_config('app.tenant', '{ending}', true)")
    if ending != "reads":
        await first_value(driver, db, "insert into rows values (1) returning n")
    if ending == "commits":
        await done(transaction.commit())
    if ending == "asks":
        ctx.elicit("Sure?")
    if error := {"not_found": NotFound, "refuses": ToolError, "crashes": KeyError}.get(ending):
        raise error("No.")
    return found or "nobody"
