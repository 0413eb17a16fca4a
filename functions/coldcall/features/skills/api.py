from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from coldcall.core.api.declarations import declare

if TYPE_CHECKING:
    from coldcall.core.api.options import AccessOptions


def skill(folder: str, /, **options: Unpack[AccessOptions]) -> None:
    """Publish the folder beside this module that holds a SKILL.md."""
    declare("skill", folder, options, "")
