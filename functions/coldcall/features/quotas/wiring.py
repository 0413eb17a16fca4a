"""No build can tell whether `ctx.limit` is used, so it is always wired."""

from coldcall.compiler.draft import Draft


def wire(draft: Draft) -> None:
    draft.part("quotas", "spending:Quotas")
