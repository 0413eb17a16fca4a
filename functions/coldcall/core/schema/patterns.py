"""Regular expressions, read as JSON Schema reads them.

Python's differ: its classes take in all of Unicode, it has no `\\p`, and it can backtrack for
minutes. So an author's pattern goes to jsonschema-rs, unless only Python can read it.
"""

import re
from collections.abc import Callable

DECIMAL = r"^-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]{1,4})?$"
BASE64 = "^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"
INTEGER = "^(0|-?[1-9][0-9]*)$"
LOCAL_TIME = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt ][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)?$"
OWN = (DECIMAL, BASE64, INTEGER, LOCAL_TIME)
"""These mean the same in both, and take linear time in both."""

_RESPELLED = {r"\Z": "$", "{,": "{0,"}


def portable(pattern: str) -> str:
    """Respell what JSON Schema writes differently from Python."""
    return re.sub(
        r"(?s)\\.|\{,(?=\d+\})", lambda found: _RESPELLED.get(found[0], found[0]), pattern
    )


def matcher(pattern: str) -> Callable[[str], bool] | None:
    """None if jsonschema-rs cannot read the pattern."""
    import jsonschema_rs  # Paid for only where there is a pattern.

    try:
        return jsonschema_rs.validator_for({"pattern": portable(pattern)}).is_valid
    except jsonschema_rs.ValidationError:
        return None
