import os
import sys
import time

import pytest

from browser import Provider
from coldcall.core.aws import clients
from coldcall.tooling.local.sqlite import LocalStore
from servers import Issuer, SecretsManager
from support import CLOSED_URL, Endpoint, copy_project

# Nothing in the tests may reach AWS, or report to anyone.
for name in [name for name in os.environ if name.startswith(("AWS_", "COLDCALL_"))]:
    del os.environ[name]
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_ENDPOINT_URL=CLOSED_URL,
    SAM_CLI_TELEMETRY="0",
)
sys.dont_write_bytecode = True


@pytest.fixture(autouse=True)
def environment_is_restored():
    before = dict(os.environ)
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture(scope="module")
def project(request, tmp_path_factory):
    """Copy a project from the `projects` folder beside the test, and return the copy's folder.

    `projects/NAME.py` becomes tools/main.py. A folder `projects/NAME/` is a whole project.
    With no name, the project has no tools. Each call makes a new copy.
    """

    def copy(name="", settings="", files=None):
        stored = request.path.parent / "projects" / name if name else None
        return copy_project(stored, tmp_path_factory.mktemp("project"), settings, files)

    return copy


@pytest.fixture(scope="module")
def serve(project):
    """Copy a project, build it, and return its handler."""

    def start(name="", settings="", files=None, env=None, **parts):
        return Endpoint(project(name, settings, files), env, **parts)

    return start


@pytest.fixture
def issuer():
    with Issuer() as running:
        yield running


@pytest.fixture
def secrets_manager():
    with SecretsManager() as running:
        os.environ["AWS_ENDPOINT_URL"] = running.url
        clients.client.cache_clear()
        yield running
    clients.client.cache_clear()


@pytest.fixture
def advance(monkeypatch):
    """Move the clocks that coldcall's caches read."""
    offset = 0

    def move(seconds):
        nonlocal offset
        offset += seconds

    wall, monotonic = time.time, time.monotonic
    monkeypatch.setattr(time, "time", lambda: wall() + offset)
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + offset)
    return move


@pytest.fixture
def with_page(serve, tmp_path, monkeypatch):
    """Serve a project behind an issuer that people can sign in with. Repeats do not wait."""
    monkeypatch.setattr("coldcall.core.questions.links.WAIT_SECONDS", 0)
    with Provider() as issuer:
        issuer.jwt = True

        def start(name, settings="", files=None, **env):
            usual = {"PAGE_CLIENT_ID": "page", "STATE_KEY": "k", "DATA_KEY": "d"}
            env = issuer.env | {f"COLDCALL_{key}": value for key, value in (usual | env).items()}
            store, data = LocalStore(tmp_path / "store"), LocalStore(tmp_path / "data")
            server = serve(name, settings, files, env, store=store, data=data)
            server.token, server.issuer, server.store = issuer.token(exp=2**32), issuer, store
            return server

        yield start
