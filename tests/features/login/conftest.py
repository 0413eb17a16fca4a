import sqlite3
from contextlib import closing

import pytest

from coldcall.tooling.local.sqlite import LocalStore
from logins import App, OpenId


@pytest.fixture
def provider():
    with OpenId() as running:
        yield running


@pytest.fixture
def start(serve, provider, tmp_path, monkeypatch):
    """Each server that it starts has the same tables, as after a deploy."""
    monkeypatch.setattr("coldcall.core.questions.links.WAIT_SECONDS", 0)

    def rows():
        data.read("anything")
        with closing(sqlite3.connect(data.folder / "store.sqlite")) as database:
            return database.execute("SELECT * FROM items ORDER BY key").fetchall()

    def start(settings="", files=None, **env):
        env = provider.env | {f"COLDCALL_{name}": value for name, value in env.items()}
        server = serve("desk", settings, files, env, store=store, data=data)
        server.data, server.rows = data, rows
        return server

    store, data = LocalStore(tmp_path / "store"), LocalStore(tmp_path / ".coldcall")
    return start


@pytest.fixture
def server(start):
    return start()


@pytest.fixture
def app(server, provider):
    return App(server, provider)
