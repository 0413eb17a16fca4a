"""From the official client to the page in Chromium, through a real sign-in, and back to the tool.

With SCREENSHOTS set to a folder, each state of the page is saved there.
"""

import asyncio
import queue
import re
import time
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, types
from mcp.client.oauth import BrowserAuth
from playwright.sync_api import expect

from chromium import PHONE, press, shows
from servers import Loopback
from support import MODERN, dev_server, running
from toolchain import NODE_PROJECT, chromium, free_port, node, wait_for_port

SAVED = "Your answer is saved"
CONFIRM = "Do you want to go ahead?"


@pytest.fixture(scope="module")
def world(project, tmp_path_factory):
    """To a browser, localhost and 127.0.0.1 are different sites, as the real ones would be."""
    port, logs = free_port(), tmp_path_factory.mktemp("logs")
    origin = f"http://127.0.0.1:{port}"
    issuer, forge = (f"http://localhost:{free_port()}" for _ in range(2))
    env = {
        "COLDCALL_ISSUER": issuer,
        "COLDCALL_PAGE_CLIENT_ID": "page",
        "COLDCALL_SECRET_FORGE_APP": "s3cret",
        "FORGE_URL": forge,
    }
    with ExitStack() as stack:
        for name, url in ("issuer", issuer), ("forge", forge):
            program = NODE_PROJECT / "authorization-server.js"
            stack.enter_context(
                running([node(), program, url, f"{origin}/pages/callback"], logs / name)
            )
            wait_for_port(urlsplit(url).port)
        root = project("asking", 'login_scopes = ["notes.read"]')
        server = stack.enter_context(dev_server(root, logs / "dev", env=env, port=port))
        yield SimpleNamespace(url=server.url, origin=origin, issuer=issuer, forge=forge, logs=logs)


@pytest.fixture(scope="module")
def connect(world):
    """The client runs in a thread, since Playwright has this one's event loop."""

    async def agree(url):
        async def follow():
            async with httpx2.AsyncClient(follow_redirects=True) as browser:
                await browser.get(url)

        following.append(asyncio.create_task(follow()))

    @contextmanager
    def chat(**options):
        with portal.wrap_async_context_manager(Client(world.url, auth=auth, **options)) as client:
            yield Chat(portal, client)

    following, auth = [], BrowserAuth("e2e", open_url=agree)
    with start_blocking_portal() as portal:
        yield chat


class Chat:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def start(self, tool, **arguments):
        return self.portal.start_task_soon(self.client.call_tool, tool, arguments)

    def call(self, tool, **arguments):
        return self.start(tool, **arguments).result(30)

    def link(self, tool, **arguments):
        """As a model finds it, in the text."""
        result = self.call(tool, **arguments)
        assert result.is_error
        return re.search(r"http\S+/pages/\w+", result.content[0].text)[0]

    def text(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert not result.is_error, result.content
        return result.content[0].text


@pytest.fixture
def chat(connect):
    with connect() as connected:
        yield connected


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, world):
    """A new visitor, whose browser is sent nowhere but to the three servers."""
    with closing(browser.new_context(locale="en-US", viewport=PHONE)) as context:
        context.set_default_timeout(15_000)
        asked = []
        context.on("request", lambda request: asked.append(request))
        yield context.new_page()
    ours = [request for request in asked if not urlsplit(request.url).path.startswith("/outside")]
    origins = {"{}://{}".format(*urlsplit(request.url)) for request in ours}
    assert origins <= {world.origin, world.issuer, world.forge}
    assert {request.resource_type for request in ours} == {"document"}


def sign_in(page, link, account="user"):
    page.goto(link)
    press(page, account)


def fill_trip(page, airport, bags="1"):
    typed = {"Airport": airport, "Day": "2030-01-31", "Email": "a@example.com", "Bags": bags}
    for label, text in typed.items():
        page.get_by_label(label).fill(text)
    page.get_by_label("Seat").select_option("aisle")
    press(page, "Send")


@pytest.mark.parametrize(
    ("mode", "revision", "order"), [("auto", MODERN, "A-1"), ("legacy", "2025-11-25", "A-2")]
)
def test_a_confirmation_serves_one_run(connect, page, mode, revision, order):
    with connect(mode=mode) as chat:
        assert chat.client.protocol_version == revision
        link = chat.link("refund", order=order)
        sign_in(page, link)
        shows(page, CONFIRM, "question")
        expect(page.get_by_text(f"Refund 42.00 to Acme for order {order}?")).to_be_visible()
        expect(page.get_by_role("definition")).to_have_text(["demo", "refund", "user@example.com"])
        press(page, "Go ahead")
        shows(page, SAVED, "saved")
        assert chat.text("refund", order=order) == f"Refunded {order}."
        page.goto(link)
        shows(page, "This has been answered already", "used")
        expect(page.get_by_text("You went ahead.")).to_be_visible()
        assert chat.link("refund", order=order) != link


def test_every_kind_of_field_has_a_name_and_takes_the_keyboard(chat, page):
    sign_in(page, chat.link("book", city="Rome"))
    shows(page, "A question for you", "form")
    keys = [
        ("textbox", "Airport", "FCO"),
        ("textbox", "Day", "01312030"),
        ("textbox", "Email", "a@example.com"),
        ("combobox", "Seat", "w"),
        ("spinbutton", "Bags", "2"),
        ("spinbutton", "Budget (optional)", "99.5"),
        ("checkbox", "Insured", " "),
        ("checkbox", "tea", ""),
        ("checkbox", "soup", " "),
        ("textbox", "Back (optional)", "02072030\t0930A"),
        ("button", "Send", "\n"),
    ]
    for role, name, typed in keys:
        focused = page.get_by_role(role, name=name, exact=True).and_(page.locator(":focus"))
        for _ in range(3):  # A date has a stop of its own for its calendar.
            if not focused.count():
                page.keyboard.press("Tab")
        expect(focused).to_have_css("outline-style", "solid")
        for key in typed:
            page.keyboard.press({"\t": "Tab"}.get(key, key))
    shows(page, SAVED)
    assert chat.call("book", city="Rome").structured_content == {
        "airport": "FCO",
        "day": "2030-01-31",
        "email": "a@example.com",
        "seat": "window",
        "bags": 2,
        "budget": 99.5,
        "insured": False,
        "meals": ["soup"],
        "back": "2030-02-07T09:30:00+00:00",
    }


def test_a_bad_value_shows_the_form_again_with_what_was_typed(chat, page):
    sign_in(page, chat.link("book", city="Oslo"))
    fill_trip(page, "oslo", bags="1.5")
    expect(page.get_by_label("Bags")).to_have_accessible_description(re.compile("a whole number"))
    shows(page, "Check your answer", "error")
    expect(page.get_by_label("Airport")).to_be_focused()
    expect(page.get_by_label("Airport")).to_have_value("oslo")
    fill_trip(page, "XXX")
    shows(page, SAVED)

    page.goto(chat.link("book", city="Oslo"))
    shows(page, "Check your answer", "refused-value")
    expect(page.get_by_role("alert")).to_contain_text("no such airport")
    page.get_by_label("Airport").fill("OSL")
    press(page, "Send")
    shows(page, SAVED)
    assert '"OSL"' in chat.text("book", city="Oslo")


@pytest.mark.parametrize(("label", "half"), [("Back", "02072030"), ("Budget", "1e")])
def test_a_half_typed_value_is_not_sent_as_an_empty_one(chat, page, label, half):
    sign_in(page, chat.link("book", city=label))
    page.get_by_label(label).press_sequentially(half)
    fill_trip(page, "FCO")
    expect(page.get_by_label(label)).to_be_focused(timeout=2000)
    shows(page, "A question for you")


def test_an_untouched_form_changes_nothing(chat, page):
    sign_in(page, chat.link("deliver", order="D-1"))
    shows(page, "A question for you", "defaults")
    expect(page.get_by_role("checkbox", name="rice")).to_be_checked()
    press(page, "Send")
    shows(page, SAVED)
    assert chat.call("deliver", order="D-1").structured_content == {}


def test_the_tool_gets_what_was_entered_and_emptied(chat, page):
    sign_in(page, chat.link("deliver", order="D-2"))
    typed = {"Tip": "", "Day": "", "Price": "12,50", "Arrival": "2030-01-31T10:00"}
    for label, text in (typed | {"Note": "字" * 12_000}).items():
        page.get_by_label(label).fill(text)
    page.get_by_label("Drink").select_option("")
    page.get_by_label("Speed").select_option(label="Surface mail")
    press(page, "Send")
    expect(page.get_by_label("Price")).to_have_accessible_description(re.compile("such as 12.50"))
    page.get_by_label("Price").fill("12.50")
    press(page, "Send")
    shows(page, SAVED)
    assert chat.call("deliver", order="D-2").structured_content == {
        **dict.fromkeys(["tip", "day", "drink"], "None"),
        "note": "字" * 12_000,
        "price": "12.50",
        "arrival": "2030-01-31 10:00:00+00:00",
        "speed": "2",
    }


def test_what_was_typed_is_given_back_if_the_cookie_has_gone(chat, page):
    sign_in(page, chat.link("deliver", order="D-3"))
    page.get_by_label("Note").fill("Ring twice")
    page.context.clear_cookies()
    press(page, "Send")
    shows(page, "You are no longer signed in", "signed-out")
    expect(page.get_by_text("Ring twice")).to_be_visible()


def test_the_link_of_a_cancelled_task_says_so(chat, page):
    task = re.search(r'task_id "(\w+)"', chat.text("survey"))[1]
    sign_in(page, chat.link("background_task", task_id=task))
    page.get_by_label("Your answer").fill("Good")
    chat.call("background_task", task_id=task, action="cancel")
    press(page, "Send")
    shows(page, "This was cancelled", "cancelled")


def test_an_expired_file_link_gets_a_page_like_the_others(page, world):
    page.goto(f"{world.origin}/files/1/gone")
    shows(page, "This link has expired or is incomplete", "file-gone")


def test_gathered_questions_share_a_link_and_a_visit_opens_a_tab(chat, page, world):
    sign_in(page, chat.link("enrol"))
    for number, answer in enumerate(["Zoë", "36"], 1):
        shows(page, f"Question {number} of 2", "gather")
        page.get_by_label("Your answer").fill(answer)
        press(page, "Send")
    shows(page, SAVED)
    page.goto(chat.link("enrol"))
    shows(page, "Open this link to go on", "visit")
    with page.expect_popup() as opened:
        page.get_by_role("link").click()
    assert opened.value.evaluate("[document.referrer, opener]") == ["", None]
    assert opened.value.url == f"{world.forge}/jwks"
    press(page, "I have finished")
    shows(page, SAVED)
    assert chat.text("enrol") == "Zoë, 36, accept"


def test_a_decline_reaches_the_tool_from_an_empty_form(chat, page):
    sign_in(page, chat.link("book", city="Bern"))
    press(page, "Decline")
    shows(page, "You declined", "declined")
    assert chat.text("book", city="Bern") == "decline"


def test_the_wrong_user_sees_nothing_until_they_switch_account(chat, page):
    sign_in(page, chat.link("refund", order="B-1"), "other")
    shows(page, "This link is for another account", "wrong-user")
    expect(page.get_by_role("definition")).to_have_text(["demo", "other@example.com"])
    assert "Acme" not in page.content()
    page.get_by_role("link", name="Sign in with another account").click()
    press(page, "user")
    press(page, "Go ahead")
    shows(page, SAVED)
    assert chat.text("refund", order="B-1") == "Refunded B-1."


def test_a_refused_sign_in_can_be_tried_again_and_a_cut_link_is_explained(chat, page):
    link = chat.link("refund", order="B-2")
    sign_in(page, link, "Refuse")
    shows(page, "The sign-in was refused", "refused-sign-in")
    page.get_by_role("link", name="Try again").click()
    press(page, "user")
    shows(page, CONFIRM)
    page.goto(link[:-1])
    shows(page, "This link has expired or is incomplete", "expired")


def test_an_account_is_connected_and_refreshed_once_by_many_workers(chat, page, world, tmp_path):
    def refreshes():
        return re.findall("^refreshed (.*)", (world.logs / "forge").read_text(), re.M)

    chat.call("disconnect")
    sign_in(page, chat.link("whoami"))
    shows(page, "Connect your Forge account", "connect")
    press(page, "Continue to Forge")
    press(page, "Refuse")
    shows(page, "Your Forge account was not connected", "not-connected")
    press(page, "Continue to Forge")
    press(page, "other")
    shows(page, "Your account is connected", "connected")
    page.reload()
    shows(page, "Your account is connected")
    assert chat.text("whoami") == "other@example.com"

    for meeting in tmp_path / "first", tmp_path / "second":
        meeting.mkdir()
        before = len(refreshes())
        time.sleep(2.1)
        calls = [chat.start("whoami", meeting=str(meeting), workers=3) for _ in range(3)]
        assert [call.result(30).content[0].text for call in calls] == ["other@example.com"] * 3
        assert len(refreshes()) == before + 1
    assert len(set(refreshes())) == len(refreshes())
    assert [token for token in refreshes() if token in (world.logs / "dev").read_text()] == []

    revocation = {"token": refreshes()[-1], "client_id": "app", "client_secret": "s3cret"}
    httpx2.post(f"{world.forge}/token/revocation", data=revocation).raise_for_status()
    time.sleep(2.1)
    page.goto(chat.link("whoami"))
    press(page, "Decline")
    shows(page, "You declined")
    assert "chose not to connect Forge" in chat.call("whoami").content[0].text


def test_a_client_that_opens_urls_connects_within_one_call(connect, page):
    urls = queue.Queue()

    async def open_url(context, params):
        urls.put(params.url)
        return types.ElicitResult(action="accept")

    with connect(elicitation_callback=open_url) as chat:
        chat.call("disconnect")
        call = chat.start("whoami")
        sign_in(page, urls.get(timeout=30))
        press(page, "Continue to Forge")
        press(page, "user")
        shows(page, "Your account is connected")
        assert call.result(30).content[0].text == "user@example.com"


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_another_site_can_neither_post_nor_frame(chat, page, host):
    """On 127.0.0.1 the browser sends it the cookie, and it is even given the form's proof."""
    link = chat.link("refund", order=host)
    sign_in(page, link)
    shows(page, CONFIRM)
    html = f'<iframe src="{link}"></iframe>{page.locator("form").evaluate("f => f.outerHTML")}'
    with Loopback(lambda request: (200, html.encode(), {"Content-Type": "text/html"})) as site:
        page.goto(f"http://{host}:{site.server_port}/outside")
        expect(page.frame_locator("iframe").get_by_text("Acme")).to_have_count(0)
        assert page.frames[1].url == "chrome-error://chromewebdata/"
        press(page, "Go ahead")
        shows(page, "That did not come from this page", "cross-site")
    page.goto(link)
    shows(page, CONFIRM)


def test_it_needs_no_script(chat, browser):
    with closing(browser.new_page(java_script_enabled=False)) as page:
        sign_in(page, chat.link("book", city="Graz"))
        fill_trip(page, "GRZ")
        shows(page, SAVED)
    assert '"GRZ"' in chat.text("book", city="Graz")
