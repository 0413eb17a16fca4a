"""Reads server-sent events."""

from collections.abc import Iterable, Iterator


def events(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The data of each event, as it arrives, since its sender may be waiting for an answer."""
    unread, data = b"", list[bytes]()
    for chunk in chunks:
        *lines, unread = (unread + chunk).split(b"\n")
        for line in (line.removesuffix(b"\r") for line in lines):
            if line.startswith(b"data:"):
                data.append(line[5:])
            elif not line:
                if event := b"\n".join(data).strip():
                    yield event
                data = []
