"""Lets an edit to a local package reach the tests, before any of them has imported it."""

import pytest

from coldcall.compiler.problems import BuildError
from coldcall.tooling.build import virtualenv


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    try:
        virtualenv.refresh(early_config.rootpath)
    except BuildError as error:
        raise pytest.UsageError(str(error)) from None
