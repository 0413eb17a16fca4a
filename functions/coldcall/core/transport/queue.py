"""SQS's events, by which tasks and other messages reach a function."""

import re
from typing import Any, NamedTuple

from coldcall.core.codec import Json


class QueueMessage(NamedTuple):
    id: str
    body: str

    @property
    def is_task(self) -> bool:
        return re.match(r'\{"format":\d+,"task":', self.body) is not None


def read(event: Any) -> list[QueueMessage]:
    """Empty for an event of any other kind."""
    records = event.get("Records") if isinstance(event, dict) else None
    if not isinstance(records, list):
        return []
    return [
        QueueMessage(str(record.get("messageId")), str(record.get("body")))
        for record in records
        if isinstance(record, dict) and record.get("eventSource") == "aws:sqs"
    ]


def reply(failed: list[str]) -> Json:
    return {"batchItemFailures": [{"itemIdentifier": id} for id in failed]}
