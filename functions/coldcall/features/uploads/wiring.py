from coldcall.compiler.draft import Draft
from coldcall.core.manifest.wiring import PAGES


def wire(draft: Draft) -> None:
    if any(entry.traits.files for entry in draft.entries):
        draft.part("files", "intake:maker")
        draft.part("inbox", "bucket:of_the_stack")
        draft.part("upload page", "page:UploadPage")
        draft.path(f"{PAGES}upload/", "page:serve", is_page=True)
