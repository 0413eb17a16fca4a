"""The queue is always served, since a deployment can remove an event whose messages wait there."""

from coldcall.compiler.draft import Draft
from coldcall.core.protocol.messages import EVENTS


def wire(draft: Draft) -> None:
    draft.part("messages", "consuming:consumer")
    draft.part("outbox", "emitting:outbox")
    draft.part("webhooks", "webhooks:poster")
    if any(entry.kind == "events" for entry in draft.entries):
        draft.extensions[EVENTS] = draft.capabilities[
            "events"
        ] = {}  # ChatGPT looks for the second.
        draft.part("section:subscriptions", "section:SubscriptionsSection")
        draft.method("events/list", "methods:list_events", "modern")
        for name, answer in (
            ("subscribe",) * 2,
            ("unsubscribe",) * 2,
            ("poll", "refuse"),
            ("stream", "refuse"),
        ):
            draft.method(f"events/{name}", f"methods:{answer}", "modern")
