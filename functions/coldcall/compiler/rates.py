import re

from coldcall.compiler.problems import Unusable
from coldcall.core.manifest.entries import Rate

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400}


def parse(text: str) -> Rate | None:
    """None for "none"."""
    if text.strip().lower() == "none":
        return None
    found = re.fullmatch(rf"\s*([1-9]\d{{0,8}})\s*/\s*({'|'.join(_SECONDS)})s?\s*", text.lower())
    if not found:
        raise Unusable(
            f'rate_limit {text!r} must be like "10/minute", per {", ".join(_SECONDS)}, or "none".'
        )
    return Rate(int(found[1]), _SECONDS[found[2]])
