"""The project's `.env`, for local runs. Nothing of it enters a manifest or an artifact."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from dotenv.main import DotEnv

from coldcall.compiler.problems import Problem
from coldcall.compiler.project import unfit_variable

FILE = ".env"


def read(root: Path) -> dict[str, str]:
    """Other programs read this file too, so what cannot be used here is only a warning."""
    if not (root / FILE).is_file():  # It is also a common name for a virtual environment.
        return {}
    try:
        # dotenv_values is this with override=True, where ${NAME} passes over the real environment.
        values = DotEnv(root / FILE, encoding="utf-8-sig", override=False).dict()
    except UnicodeError:
        _warn("it is not UTF-8 text, so it is skipped. Save it as UTF-8.")
        return {}
    except OSError as error:
        _warn(f"it cannot be read, so it is skipped: {error}")
        return {}
    variables = {name: value for name, value in values.items() if value is not None}
    for name, value in list(variables.items()):
        if complaint := unfit_variable(name, value):
            _warn(f"{complaint} It is skipped.")
            del variables[name]
    return variables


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


def _warn(message: str) -> None:
    print(Problem(FILE, 0, message, fatal=False), file=sys.stderr)
