"""Where the features plug in. Each names its code by a reference, so that none is imported."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Era = Literal["modern", "legacy", "both"]
PAGES = "/pages/"


class WiredMethod(NamedTuple):
    answer: str
    """Takes the services and the request, and returns an outcome."""
    era: Era = "both"
    capability: str | None = None


class WiredPath(NamedTuple):
    serve: str
    """Takes the services, the HTTP request, the rest of its path and the exchange."""
    is_page: bool = False
    """A page judges origins for itself. Any other path has the endpoint's rules for them."""


class Wiring(NamedTuple):
    methods: Mapping[str, WiredMethod] = {}
    paths: Mapping[str, WiredPath] = {}
    """By what they start with."""
    parts: Mapping[str, str] = {}
    """By role. Each takes the services, and is called once."""
    gates: Mapping[str, str] = {}
    """By `COLDCALL_AUTH`. Each takes the environment, the manifest and the data's keys."""
