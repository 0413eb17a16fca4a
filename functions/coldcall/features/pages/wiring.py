"""The page is served where a question can go by link, or an account can be connected."""

from coldcall.compiler.draft import Draft
from coldcall.core.manifest.wiring import PAGES


def wire(draft: Draft) -> None:
    if draft.settings.ask_by_link or draft.declared("connection"):
        draft.path(PAGES, "site:serve", is_page=True)
