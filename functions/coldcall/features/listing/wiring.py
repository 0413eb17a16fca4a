"""A project that uses neither `list=` nor `@on_list` lists from the manifest alone."""

from coldcall.compiler.draft import Draft


def wire(draft: Draft) -> None:
    if listing := sorted(entry.name for entry in draft.entries if entry.traits.lists):
        draft.data["listing"] = listing
        draft.method("resources/list", "resources:answer", capability="resources")
    if any(hook.role == "on_list" for hook in draft.hooks):
        draft.method("tools/list", "rewording:answer", capability="tools")
        draft.part("rewording", "rewording:Rewording")
