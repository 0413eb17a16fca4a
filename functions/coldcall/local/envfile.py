"""The project's `.env`, for local runs. Nothing of it enters a manifest or an artifact."""

import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from dotenv.main import resolve_variables
from dotenv.parser import parse_stream

from coldcall.compiler.problems import Problem

FILE = ".env"


def read(root: Path) -> dict[str, str]:
    """Other programs read this file too, so what cannot be used here is only a warning."""
    if not (root / FILE).is_file():  # It is also a common name for a virtual environment.
        return {}
    try:
        text = (root / FILE).read_text(encoding="utf-8-sig")
    except UnicodeError:
        _warn(0, "it is not UTF-8 text, so it is skipped. Save it as UTF-8.")
        return {}
    except OSError as error:
        _warn(0, f"it cannot be read, so it is skipped: {error}")
        return {}
    pairs = []
    for key, value, (source, line), malformed in parse_stream(io.StringIO(text)):
        if malformed or "\0" in source or "=" in (key or ""):
            line += source.removesuffix(source.lstrip()).count("\n")  # Blank lines before it.
            _warn(line, "this is not NAME=value in UTF-8, so it is skipped. Check its quotes.")
        elif key and value is not None:
            pairs.append((key, value))
    return {name: value or "" for name, value in resolve_variables(pairs, override=False).items()}


@contextmanager
def applied(variables: Mapping[str, str]) -> Iterator[None]:
    """Add to the environment, for the block, those that it lacks."""
    added = {name: value for name, value in variables.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


def _warn(line: int, message: str) -> None:
    print(Problem(FILE, line, message, fatal=False), file=sys.stderr)
