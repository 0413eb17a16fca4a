"""What each check of `coldcall doctor` works with: single requests, and a report of findings."""

from contextlib import suppress
from typing import NamedTuple

import urllib3

from coldcall.core import codec
from coldcall.core.codec import Json
from coldcall.core.transport.event_stream import events

_SECONDS = 10


class HttpReply(NamedTuple):
    status: int
    """0 if nothing answered."""
    headers: dict[str, str]
    body: Json
    """Empty unless it is a JSON object, alone or in an event stream."""

    @property
    def reason(self) -> str:
        said = (
            self.body.get("error_description") or self.body.get("error") or self.body.get("message")
        )
        return f"HTTP {self.status}" + (f": {said!s:.400}" if said else "")


def send(
    method: str, url: str, headers: dict[str, str] | None = None, body: str | None = None
) -> HttpReply:
    try:
        response = urllib3.request(
            method, url, headers=headers, body=body, retries=False, redirect=False, timeout=_SECONDS
        )
    except (urllib3.exceptions.HTTPError, ValueError) as error:
        return HttpReply(0, {}, {"error": f"no answer ({type(error).__name__})"})
    document = None
    with suppress(ValueError):
        document = codec.loads([response.data, *events([response.data])][-1])
    lowered = {name.lower(): value for name, value in response.headers.items()}
    return HttpReply(response.status, lowered, document if isinstance(document, dict) else {})


class Findings:
    failed = False

    def ok(self, finding: str) -> None:
        print(f"ok     {finding}")

    def note(self, finding: str) -> None:
        print(f"note   {finding}")

    def fail(self, finding: str, remedy: str) -> None:
        self.failed = True
        print(f"FAIL   {finding}\n       {remedy}")
