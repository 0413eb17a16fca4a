"""Every build has the page, since `Auth` is chosen later and a login comes back to it."""

from coldcall.compiler.draft import Draft
from coldcall.core.manifest.wiring import PAGES


def wire(draft: Draft) -> None:
    draft.path(PAGES, "site:serve", is_page=True)
    draft.part("section:connections", "connected:ConnectionsSection")
    draft.path(f"{PAGES}file/", "private_files:serve", is_page=True)
    takes_files = any(entry.traits.files for entry in draft.entries)
    draft.data["links"] = bool(
        draft.settings.ask_by_link or takes_files or draft.declared("connection")
    )
