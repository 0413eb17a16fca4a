"""`openapi(...)`, as a tool's author writes it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from coldcall.core.api.declarations import declare

if TYPE_CHECKING:
    from os import PathLike

    from coldcall.features.openapi.options import ApiOptions


def openapi(document: str | PathLike[str], /, **options: Unpack[ApiOptions]) -> object:
    """Publish operations of an OpenAPI document, whose path is relative to this module."""
    declare("openapi", str(document), options, "features.openapi.build.tools")
    return options
