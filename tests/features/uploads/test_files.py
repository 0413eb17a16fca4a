"""A file from the user, by URL and by the page, and a file for the user alone."""

import hashlib
import io
import re
import shutil
import time
from functools import partial
from pathlib import Path

import pytest
import urllib3

from browser import ORIGIN, Browser, link_in
from coldcall.core.protocol.messages import TASKS
from coldcall.features.fetching import fetcher
from coldcall.testing import Client
from coldcall.tooling.local import files
from coldcall.tooling.local.events import LambdaContext, queue_event
from coldcall.tooling.local.sqlite import LocalStore
from coldcall.tooling.local.uploads import FolderInbox
from logins import App, OpenId
from servers import Loopback, certify
from support import outcome_of, problems

ASKS = {"capabilities": {"elicitation": {"form": {}, "url": {}}}}


@pytest.fixture
def start(serve, tmp_path, monkeypatch):
    def start(settings="", **env):
        stand_ins = {"inbox": lambda _: inbox, "shelf": lambda _: files.Folder(tmp_path, base)}
        env = provider.env | {"COLDCALL_FILES_URL": base} | env
        server = serve("inbox", settings, env=env, store=store, data=store, stand_ins=stand_ins)
        server.token = App(server, provider).sign_in().tokens["access_token"]
        server.inbox, server.store, server.browser = (
            inbox,
            store,
            partial(Browser, server, provider),
        )
        server.provider = provider
        return server

    monkeypatch.setattr("coldcall.core.questions.links.WAIT_SECONDS", 0)
    store, inbox, base = LocalStore(tmp_path), FolderInbox(tmp_path), f"{ORIGIN}/files/"
    with OpenId() as provider:
        yield start


@pytest.fixture
def server(start):
    return start()


@pytest.fixture
def host(tmp_path, monkeypatch):
    site = Loopback(lambda request: (200, site.content))
    site.content, site.local = b"first", {"COLDCALL_FILES_URL": "http://127.0.0.1:1/files/"}
    monkeypatch.setenv("SSL_CERT_FILE", str(certify(site, tmp_path)))
    fetcher._tls.cache_clear()
    with site:
        yield site
    fetcher._tls.cache_clear()


def given(url, **more):
    return {"file": {"download_url": url, "file_id": "f1"} | more}


def post(browser, content, name="note.txt"):
    """Where the inbox sends the browser."""
    body, _ = urllib3.encode_multipart_formdata({"file": (name, content)})
    ticket = browser.page.all("form")[0]["action"].rpartition("/")[2]
    return browser.server.inbox.accept(ticket, io.BytesIO(body), len(body)).headers["Location"]


def send(browser, *file):
    return browser.open(post(browser, *file))


def at_the_page(server, tool, **options):
    (browser := server.browser()).open(link_in(server.call(tool, **options)))
    return browser


def press(browser, action):
    fields = {f["name"]: f["value"] for f in browser.page.all("input") if "value" in f}
    forms = [tag for tag in browser.page.tags if tag[0] == "form"]
    browser.page.tags = forms[-1:]
    return browser.submit(action, **fields)


def test_it_is_published_as_chatgpt_requires(server):
    tool = server.tools()["several"]
    schema = tool["inputSchema"]
    assert tool["_meta"]["openai/fileParams"] == ["files", "cover"] and "required" not in schema
    for one in schema["properties"]["cover"], schema["properties"]["files"]["items"]:
        assert (one["type"], one["required"]) == ("object", ["download_url", "file_id"])
        assert list(one["properties"]) == ["download_url", "file_id", "mime_type", "file_name"]


@pytest.mark.parametrize(
    ("name", "plain"),
    [("../../a.txt", "a.txt"), ("C:\\x\\a\n\u202e.txt", "a.txt"), ("..", "file"), (None, "file")],
)
def test_a_small_file_comes_as_a_data_url_and_is_removed_afterwards(server, name, plain):
    *seen, path = server.call("attach", given("data:text/csv;base64,aGk", file_name=name)).value
    assert seen == [plain, "text/csv", 2, "hi"]
    assert Path(path).name == plain and not Path(path).parent.exists()


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("data:,", "is empty"),
        ("data:,01234567890", "limit is 10 bytes"),
        ("data:;base64,!!", "malformed"),
        ("data:", "malformed"),
        ("file:///tmp/a", "plain https"),
        ("/mnt/data/a.txt", "plain https"),
    ],
)
def test_what_cannot_be_had_gets_a_plain_message(server, url, cause):
    assert cause in server.call("small", given(url)).failure


def test_a_download_is_limited_by_size_address_and_host(start, host):
    assert start(**host.local).call("attach", given(f"{host.url}/a%20b.txt")).value[0] == "a b.txt"
    host.content = b"x" * 11
    assert "too large" in start(**host.local).call("small", given(host.url)).failure
    host.requests.clear()
    assert "not public" in start().call("attach", given(host.url)).failure
    narrowed = start('file_hosts = ["files.example"]', **host.local)
    assert "its host" in narrowed.call("attach", given(host.url)).failure and not host.requests


def test_a_confirmed_file_is_fetched_once_whatever_its_url_becomes(start, host):
    server = start(**host.local)
    asked = server.call("publish", given(f"{host.url}/a.txt?sig=1"), **ASKS).result
    [(key, question)] = asked["inputRequests"].items()
    assert question["params"]["message"] == "Publish a.txt?"
    host.content = b"second"
    yes = {key: {"action": "accept", "content": {"confirm": True}}}
    extra = {"requestState": asked["requestState"], "inputResponses": yes}
    assert server.call("publish", given(f"{host.url}/a.txt?sig=2"), extra, **ASKS).text == "first"

    server.browser().answer(server.call("publish", given(f"{host.url}/a.txt?sig=3")))
    host.content = b"third"
    assert server.call("publish", given(f"{host.url}/a.txt?sig=4")).text == "second"
    assert len(host.requests) == 2


def test_a_confirmation_by_token_is_of_the_copy(start, host):
    server = start("ask_by_link = false", **host.local)
    send(at_the_page(server, "publish"), b"sent")
    for arguments, content in ({}, "sent"), (given(host.url), "first"):
        token = re.search(r"confirmation=(\S+)", server.call("publish", arguments).failure)[1]
        host.content = b"first" if content == "sent" else b"second"
        assert server.call("publish", arguments | {"confirmation": token}).text == content


def test_files_that_differ_only_in_their_query_are_two_calls(start, host):
    server = start(**host.local)
    server.call("publish", given(f"{host.url}/dl?id=1"))
    host.content = b"second"
    server.browser().answer(server.call("publish", given(f"{host.url}/dl?id=2")))
    assert server.call("publish", given(f"{host.url}/dl?id=2")).text == "second"


def test_an_upload_waits_for_the_retry_that_a_limit_asks_for(start, advance):
    advance(61 - time.time() % 60)
    server = start('rate_limit = "1/minute"')
    server.call("small", given("data:,a"))
    send(at_the_page(server, "small"), b"kept")
    assert "Retry in" in server.call("small").failure
    advance(60)
    assert server.call("small").text == "kept"


@pytest.mark.parametrize("options", [{}, ASKS, {"revision": "2025-06-18"}])
def test_without_a_file_the_user_gets_a_link_and_sends_one(server, options):
    browser = at_the_page(server, "attach", **options)
    back = post(browser, b"a\r\n--b\r\n", "Überweisung 1.txt")
    assert "has arrived" in browser.open(back).text and "answered" in browser.open(back).text
    assert "Überweisung 1.txt" in server.call("attach", **options).text
    assert "has been used" in server.call("attach", **options).failure


def test_the_page_refuses_an_empty_or_large_file_and_takes_another(server):
    browser = at_the_page(server, "small")
    assert "is empty" in send(browser, b"").text
    assert "over the limit of 10 bytes" in send(browser, b"x" * 999).text
    send(browser, b"0123456789")
    assert server.call("small").text == "0123456789"


def test_several_files_go_one_by_one_and_an_optional_one_is_not_asked_for(server):
    browser = at_the_page(server, "several")
    send(browser, b"1", "a.txt")
    assert "a.txt" in send(browser, b"2", "b.txt").text
    press(browser, "accept")
    assert server.call("several").value == ["a.txt", "b.txt", None]
    press(at_the_page(server, "small"), "decline")
    assert "sent no file" in server.call("small").failure


def test_an_upload_is_confirmed_by_a_second_link(server):
    send(browser := at_the_page(server, "publish"), b"draft")
    assert "Publish note.txt?" in browser.open(link_in(server.call("publish"))).text
    browser.submit()
    assert server.call("publish").text == "draft"


def test_nobody_but_its_sender_can_use_an_upload(server):
    ada, token = at_the_page(server, "small"), server.token
    back = post(ada, b"ada's")
    assert server.browser(user="bo").open(back).status == 403
    server.token = App(server, server.provider).sign_in("bo").tokens["access_token"]
    (bo := server.browser(user="bo")).open(link_in(server.call("small")))
    own = post(bo, b"bo's").partition("?")[0]
    assert "did not arrive" in bo.open(f"{own}?{back.partition('?')[2]}").text
    server.token = token
    ada.open(back)
    assert server.call("small").text == "ada's"


def test_only_the_version_that_came_back_is_read(server):
    browser = at_the_page(server, "small")
    form = browser.page
    send(browser, b"checked")
    browser.page = form
    post(browser, b"swapped")
    assert "note.txt is gone" in server.call("small").failure


@pytest.mark.parametrize("lost", [False, True])
def test_the_worker_reads_the_copy(server, lost):
    able = {"capabilities": {"extensions": {TASKS: {}}}}
    send(at_the_page(server, "digest", **able), b"report")
    task = {"taskId": server.call("digest", **able).result["taskId"]}
    if lost:
        shutil.rmtree(server.inbox.path / "uploads")
    server.application.handle(queue_event("m", server.store.receive(60)[1]), LambdaContext(30))
    said = server.rpc("tasks/get", task, **able).result["result"]["content"][0]["text"]
    assert ("is gone" if lost else hashlib.sha256(b"report").hexdigest()) in said


def test_the_test_client_and_call_take_a_path(project, tmp_path):
    (large := tmp_path / "large.bin").write_bytes(content := b"x" * 5_000_000)
    client = Client(root := project("inbox"))
    assert client.call("digest", file=large).text == hashlib.sha256(content).hexdigest()
    assert client.call("several", files=[large, str(large)]).structured[:2] == ["large.bin"] * 2
    assert "no page" in client.call("small").text
    assert "large.bin" in outcome_of(root, "call", "several", f"files={large}")[1]
    assert outcome_of(root, "call", "small", "file=missing.txt")[0] == 2


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ("@tool\ndef f(a: dict[str, File])", "inside another type"),
        ("@tool\ndef f(a: File | str)", "inside another type"),
        ("@prompt\ndef f(a: File)", "only a tool"),
    ],
)
def test_the_build_refuses_a_file_where_none_can_come(project, declared, cause):
    module = f'from coldcall import File, prompt, tool\n{declared}:\n    """F."""\n'
    [problem] = problems(project(files={"tools/f.py": module}))
    assert cause in problem


def test_a_private_link_opens_only_for_its_user(start, tmp_path):
    server = start('identity_claims = ["org"]')
    link = server.call("hand_back").result["content"][0]["uri"]
    key = link.partition("/pages/file/")[2]
    assert files.find(tmp_path, key) is None
    assert server.browser(user="bo").open(link).status == 403
    (ada := server.browser()).open(f"{ORIGIN}/pages/")
    brief = ada.request("GET", link).headers["location"].partition("/files/")[2]
    assert files.find(tmp_path, brief)[0].read_text() == "secret"
    server.provider.people["ada"] = {"org": "another"}
    assert server.browser().open(link).status == 403
