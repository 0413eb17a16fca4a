"""Reads one file of a document, in JSON or YAML, as plain data."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from coldcall.compiler import options
from coldcall.compiler.problems import Unusable
from coldcall.compiler.yaml_12 import Yaml12Loader
from coldcall.core.codec import Json

# The parser's own message names none of these.
_LIKELY_CAUSES = {
    rb"(?m)^ *\t": "starts with a tab, so indent with spaces alone",
    rb"(?m)(^ *|:)\xc2\xa0": "has a no-break space, so type a plain one",
    rb"(?m)^```": "is a Markdown fence, so remove it",
}


class _Loader(Yaml12Loader):
    pass


# A document for API Gateway often has these of CloudFormation's in its integrations.
for _function in "Ref", "Sub", "GetAtt", "Join", "If", "ImportValue", "FindInMap", "Select":
    _Loader.add_constructor(f"!{_function}", lambda _, node: node.tag)


def read(path: Path, label: str, warnings: list[str]) -> Any:
    def members(pairs: list[tuple[str, Any]]) -> Json:
        if len(found := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            warnings.append(f"{label} has {key!r} twice in one object. The last one counts.")
        return found

    try:
        data = path.read_bytes()
        if path.suffix.lower() == ".json":
            value = json.loads(data, object_pairs_hook=members)
        else:
            value = yaml.load(_without_tabs(data), _Loader)
    except FileNotFoundError:
        advice = "Its path is relative to the file that names it."
        raise Unusable(f"{label} cannot be read: there is no {path}. {advice}") from None
    except (OSError, ValueError, TypeError, RecursionError, yaml.YAMLError) as error:
        cause = error.strerror if isinstance(error, OSError) else " ".join(str(error).split())
        hints = _hints(data) if isinstance(error, yaml.YAMLError) else ""
        if isinstance(error, UnicodeError | yaml.reader.ReaderError):
            hints += " Save it as UTF-8."
        raise Unusable(f"{label} cannot be read: {cause}.{hints}") from None
    return options.as_json(label, value)


def _hints(data: bytes) -> str:
    return "".join(
        f" Line {len(data[: found.end()].splitlines())} {advice}."
        for pattern, advice in _LIKELY_CAUSES.items()
        if (found := re.search(pattern, data))
    )


def _without_tabs(data: bytes) -> bytes:
    """YAML forbids tabs as indentation, but their meaning is plain if no line starts otherwise."""
    if b"\n " in data:
        return data
    return re.sub(rb"(?m)^\t+", lambda tabs: b"  " * len(tabs[0]), data)
