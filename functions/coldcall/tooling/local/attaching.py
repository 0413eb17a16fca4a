"""A file on this machine, as the argument that a client would send for it."""

import base64
import os
from pathlib import Path
from typing import Any

from coldcall.core.codec import Json


def attached(value: Any) -> Any:
    """A path, or a list of paths. Anything else is the argument already."""
    if isinstance(value, list | tuple):
        return [attached(each) for each in value]
    return _argument(Path(value)) if isinstance(value, str | os.PathLike) else value


def takes_file(schema: Any) -> bool:
    one = schema.get("items", schema) if isinstance(schema, dict) else None
    return isinstance(one, dict) and one.get("required") == ["download_url", "file_id"]


def _argument(path: Path) -> Json:
    url = f"data:;base64,{base64.b64encode(path.expanduser().read_bytes()).decode()}"
    return {"download_url": url, "file_id": "local", "file_name": path.name}
