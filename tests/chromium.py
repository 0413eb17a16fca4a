"""What the tests do and check in a real browser."""

import os
from itertools import product

from playwright.sync_api import expect

from toolchain import NODE_PROJECT

LEGIBILITY = (NODE_PROJECT / "legibility.js").read_text()
PHONE = {"width": 360, "height": 640}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shows(page, heading, state=None):
    """With a `state`, the page must also be legible in each theme and at each width."""
    expect(page.get_by_role("heading", level=1)).to_have_text(heading, timeout=15_000)
    for scheme, width in product(["dark", "light"], [320, 1100]) if state else ():
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 500})
        assert page.evaluate(LEGIBILITY) == []
        if folder := os.environ.get("SCREENSHOTS"):
            path = f"{folder}/{state}-{scheme}-{width}.png"
            page.screenshot(path=path, full_page=True, caret="initial")
    page.set_viewport_size(PHONE)
