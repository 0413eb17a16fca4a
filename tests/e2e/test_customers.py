"""Files, quotas and statistics on the emulator, which enforces IAM, and the upload in Chromium."""

import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlencode

import pytest
import urllib3

from browser import Browser, link_in, upload
from chromium import PHONE, press, shows
from deliveries import TASKS
from support import REPOSITORY, coldcall, dev_server, eventually
from toolchain import chromium

LARGE = bytes(range(256)) * (100 * 2**20 // 256)
INBOX = REPOSITORY / "tests/features/uploads/projects/inbox.py"


def digest_of_the_upload(server):
    task = {"taskId": server.call("digest", capabilities=TASKS).result["taskId"]}
    done = eventually(
        lambda: server.rpc("tasks/get", task, capabilities=TASKS).result.get("result"), 90
    )
    return done["content"][0]["text"]


@pytest.fixture
def browser(keyed_stack):
    browser = Browser(keyed_stack)
    browser.request("POST", "/pages/", urlencode({"coldcall.secret": keyed_stack.token}))
    return browser


def test_100_mb_go_straight_to_the_bucket_and_reach_the_worker(keyed_stack, browser):
    page = browser.open(link_in(keyed_stack.call("digest", capabilities=TASKS)))
    assert keyed_stack.outputs["FilesBucketName"] in page.all("form")[0]["action"]
    back = upload(page, "big file.bin", LARGE)
    assert "has arrived" in browser.open(back).text
    assert digest_of_the_upload(keyed_stack) == hashlib.sha256(LARGE).hexdigest()


def test_a_file_that_is_replaced_in_the_bucket_is_not_read(keyed_stack, browser):
    page = browser.open(link_in(keyed_stack.call("small")))
    browser.open(upload(page, "a.txt", b"checked"))
    upload(page, "a.txt", b"swapped")
    assert "is gone" in keyed_stack.call("small").failure
    given = {"file": {"download_url": "data:,hi", "file_id": "1"}}
    assert keyed_stack.call("small", given).text == "hi"


def test_a_private_link_needs_a_sign_in(keyed_stack, browser):
    link = keyed_stack.call("hand_back").result["content"][0]["uri"]
    assert "key" in Browser(keyed_stack).open(link).text
    assert keyed_stack.get(f"/files/{link.partition('/file/')[2]}").status == 404
    assert (
        urllib3.request("GET", browser.request("GET", link).headers["location"]).data == b"secret"
    )


def test_a_quota_is_exact_across_processes_and_stats_counts_them(aws, built, keyed_stack):
    """The emulator stalls with 40 processes, so tests/store_contract.py has 40 at once."""
    with ThreadPoolExecutor(6) as callers:
        replies = list(callers.map(lambda _: keyed_stack.call("metered"), range(40)))
    assert sum("spent" in reply.body for reply in replies) == 25
    assert sum("Retry in" in reply.body for reply in replies) == 15

    def stats():
        words = "stats", "--stack", "with-key", "--json", "--tool", "metered"
        done = coldcall(built, *words, env=os.environ | {"AWS_ENDPOINT_URL": aws.url}, check=True)
        found = json.loads(done.stdout).get("metered", {})
        return found.get("calls") == 40 and found

    assert eventually(stats)["failures"] == {"limited": 15}


def test_the_page_on_a_phone(project, tmp_path):
    (large := tmp_path / "große Datei.bin").write_bytes(LARGE)
    with (
        dev_server(project(files={"tools/inbox.py": INBOX}), tmp_path / "log") as server,
        chromium() as launched,
        closing(launched.new_context(viewport=PHONE)) as context,
    ):
        page = context.new_page()
        page.goto(link_in(server.call("small")))
        shows(page, "Send a file", "upload")
        page.get_by_label("File").set_input_files(large)
        assert "limit of 10 bytes" in page.get_by_label("File").evaluate("e => e.validationMessage")

        page.goto(link_in(server.call("digest", capabilities=TASKS)))
        page.get_by_label("File").set_input_files(large)
        press(page, "Send")
        shows(page, "Your file has arrived")
        assert digest_of_the_upload(server) == hashlib.sha256(LARGE).hexdigest()

        page.goto(link_in(server.call("several")))
        page.get_by_label("Files").set_input_files(
            {"name": "ü.txt", "mimeType": "", "buffer": b"1"}
        )
        press(page, "Send")
        shows(page, "Send another file, or finish", "uploaded")
        press(page, "Finish")
        assert server.call("several").value == ["ü.txt", None]
