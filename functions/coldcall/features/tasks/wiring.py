"""The methods and the worker, and the one tool that a project with background tools gains."""

from coldcall.compiler.draft import Draft
from coldcall.core.manifest.entries import Access, Entry, Policy
from coldcall.core.protocol.messages import TASKS
from coldcall.features.tasks.target import POLLING_TOOL, WAIT_SECONDS, PollingTarget

_DEFINITION = {
    "name": POLLING_TOOL,
    "title": "Background task",
    "description": (
        "Get the result of a long-running tool call that answered with a task_id, or cancel it.\n\n"
        "If the answer says that the task is still running, call this again until it gives the "
        "result.\nNever repeat the original call: that would do the work twice."
    ),
    "inputSchema": {
        "type": "object",
        "properties": {
            "task_id": {"type": "string", "description": "Exactly as the original call gave it."},
            "action": {
                "type": "string",
                "enum": ["wait", "read", "cancel"],
                "description": (
                    f"wait returns as soon as the task ends, or after {WAIT_SECONDS} seconds. "
                    "read returns at once. cancel stops the task."
                ),
                "default": "wait",
            },
        },
        "required": ["task_id"],
        "additionalProperties": False,
    },
    "annotations": {"destructiveHint": False, "idempotentHint": True, "openWorldHint": False},
}


def wire(draft: Draft) -> None:
    """The worker is always wired, since a deployment can remove a tool whose tasks are queued."""
    draft.part("background", "service:Tasks")
    draft.part("queue", "worker:deliverer")
    for name in "get", "update", "cancel":
        draft.method(f"tasks/{name}", f"methods:{name}", "modern", TASKS)
    policies = [entry.policy for entry in draft.entries if entry.policy.background]
    if policies:
        draft.extensions[TASKS] = {}
    if served := [policy for policy in policies if policy.background is True]:
        access = Access(anonymous=any(policy.access.anonymous for policy in served))
        draft.add(Entry("tools", _DEFINITION, Policy(access, pinned=True), PollingTarget()))
