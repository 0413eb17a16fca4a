"""Tells the code that makes a client from the code of a call."""

from contextvars import ContextVar
from typing import Any

BUILDING: ContextVar[list[Any] | None] = ContextVar("building", default=None)
"""Set in the code of a `@per_instance` client, to those it needs. What that starts is no call's."""
