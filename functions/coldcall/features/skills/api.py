from typing import Unpack

from coldcall.core.api.declarations import declare
from coldcall.core.api.options import AccessOptions


def skill(folder: str, /, **options: Unpack[AccessOptions]) -> None:
    """Publish the folder beside this module that holds a SKILL.md."""
    declare("skill", folder, options, "")
