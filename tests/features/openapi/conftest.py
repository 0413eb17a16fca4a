"""An API that records what it is sent, and a project that publishes it."""

import json
import os

import pytest

from coldcall.tooling.local.sqlite import LocalStore
from documents import ORDER, ORDERS
from servers import Loopback


@pytest.fixture
def upstream():
    with Loopback(
        lambda request: (200, [ORDER]) if request.method == "GET" else (204, b"")
    ) as server:
        yield server


@pytest.fixture
def api(serve, upstream, tmp_path):
    """Serve a document with the given options of `openapi()`."""

    def start(document=ORDERS, env=None, settings="", **options):
        os.environ["UPSTREAM"] = upstream.url
        text = document if isinstance(document, str) else json.dumps(document)
        files = {"tools/api.yaml": text, "tools/options.json": json.dumps(options)}
        store = LocalStore(tmp_path / "store")
        return serve("configured", settings, files=files, env=env, store=store)

    return start
