"""No build can tell whether `ctx.store` or `ctx.share` is used, so both are always wired."""

from coldcall.compiler.draft import Draft


def wire(draft: Draft) -> None:
    draft.part("store", "values:opener")
    draft.part("share", "files:sharer")
    draft.part("shelf", "bucket:of_the_stack")
    draft.part("downloads", "downloads:from_the_bucket")
    draft.path("/files/", "downloads:serve")
