from coldcall.compiler.draft import Draft
from coldcall.features.skills.target import SKILLS


def wire(draft: Draft) -> None:
    if declared := draft.declared("skill"):
        from coldcall.features.skills.build.folders import publish  # Paid for where there are any.

        publish(draft, declared)
        draft.extensions[SKILLS] = {"directoryRead": True}
        draft.method("skills/list", "methods:list_skills")
        draft.method("skills/get", "methods:get_skill")
        draft.method("resources/directory/read", "methods:read_directory")
