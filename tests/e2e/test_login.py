"""From the official clients, through Chromium and a real provider that registers nobody."""

import asyncio
import os
import queue
import subprocess
from contextlib import ExitStack, closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.oauth import BrowserAuth, ServerSettings

from chromium import PHONE, press, shows
from servers import Loopback, certify
from support import coldcall, dev_server, running
from toolchain import NODE_PROJECT, chromium, free_port, node, wait_for_port


@pytest.fixture(scope="module")
def world(project, tmp_path_factory):
    port, logs = free_port(), tmp_path_factory.mktemp("logs")
    origin, issuer = f"http://127.0.0.1:{port}", f"http://localhost:{free_port()}"
    documents, root = Loopback(), project("scoped_notes")
    env = {
        "COLDCALL_AUTH": "login",
        "COLDCALL_LOGIN_ISSUER": issuer,
        "COLDCALL_LOGIN_CLIENT_ID": "app",
        "COLDCALL_SECRET_LOGIN": "s3cret",
        "COLDCALL_ALLOWED_EMAILS": "user@example.com",
        "SSL_CERT_FILE": str(certify(documents, logs)),
    }
    program = [node(), NODE_PROJECT / "authorization-server.js", issuer]
    with ExitStack() as stack:
        stack.enter_context(documents)
        stack.enter_context(running([*program, f"{origin}/pages/callback", "login"], logs / "idp"))
        wait_for_port(urlsplit(issuer).port)
        dev = stack.enter_context(ExitStack())

        def restart():
            dev.close()
            dev.enter_context(dev_server(root, logs / "dev", env=env, port=port))

        restart()
        yield SimpleNamespace(**locals(), url=f"{origin}/mcp")


@pytest.fixture
def page():
    with chromium() as browser, closing(browser.new_context(viewport=PHONE)) as context:
        context.set_default_timeout(15_000)
        yield context.new_page()


def test_doctor_finds_nothing_wrong(world):
    done = coldcall(world.root, "doctor", world.url, env=os.environ)
    assert done.returncode == 0, done.stdout
    assert "register themselves" in done.stdout and "raises no objection" in done.stdout


@pytest.mark.parametrize("named_by_url", [False, True])
def test_the_python_client(world, page, named_by_url):
    async def call():
        async with Client(world.url, auth=auth) as client:
            return (await asyncio.wait_for(client.call_tool("read"), 60)).content[0].text

    async def show(url):
        urls.put(url)

    urls, id = queue.Queue(), f"{world.documents.url}/client.json"
    callback = f"http://127.0.0.1:{free_port()}/callback"
    document = {"client_id": id, "client_name": "Python", "redirect_uris": [callback]}
    world.documents.respond = lambda request: (200, document)
    naming = {"client_metadata_url": id} if named_by_url else {}
    fixed = {world.url: ServerSettings(redirect_uri=callback, allow_fixed_redirect_uri=True)}
    auth = BrowserAuth("Python", open_url=show, server_settings=fixed, **naming)
    with start_blocking_portal() as portal:
        result = portal.start_task_soon(call)
        page.goto(urls.get(timeout=30))
        shows(page, "Allow “Python” to use demo?", "consent")
        assert ("described by localhost" in page.content()) is named_by_url
        press(page, "Allow")
        press(page, "user")
        assert result.result(30) == "user"
        world.restart()
        assert portal.call(call) == "user" and urls.empty()


def test_the_typescript_client_refreshes_until_its_user_ends_its_access(world, page):
    def say(line):
        print(line, file=client.stdin, flush=True)
        return client.stdout.readline().strip()

    with Loopback(lambda request: (200, {})) as back:
        program = [node(), NODE_PROJECT / "login.js", world.url, f"{back.url}/back"]
        with subprocess.Popen(program, stdin=-1, stdout=-1, text=True) as client:
            page.goto(authorize := client.stdout.readline().strip())
            press(page, "Allow")
            press(page, "other")
            shows(page, "You cannot use this server", "not-admitted")
            page.context.clear_cookies(domain="localhost")
            page.goto(authorize)
            press(page, "Allow")
            press(page, "user")
            page.wait_for_url(f"{back.url}/**")
            assert [say(page.url), say(""), say("")] == ["user"] * 3
            assert (world.logs / "idp").read_text().count("refreshed") == 2

            page.goto(f"{world.origin}/pages/")
            shows(page, "Your account", "account")
            press(page, "End access: TypeScript")
            press(page, "Sign out")
            shows(page, "You are signed out of this page", "left")
            assert say("").startswith(f"{world.origin}/oauth/authorize?")
