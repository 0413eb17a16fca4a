"""Keeps other people's text on its own line, in a pipe too, so that it cannot pose as a record."""

from collections.abc import Iterable, Sequence

from coldcall.tooling.cli import terminal


def one_line(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    terminal.table(heading, [[one_line(cell) for cell in row] for row in rows])
