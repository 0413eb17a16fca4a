"""YAML as everyone but PyYAML reads it."""

import re
from typing import Any, ClassVar

import yaml

_TAG = "tag:yaml.org,2002:"


class Yaml12Loader(yaml.CSafeLoader):
    """In 1.1, NO is false, 12:30 is 750 and 2030-01-31 is a date."""

    yaml_implicit_resolvers: ClassVar[Any] = {}  # type: ignore[misc]

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        if hasattr(node, "is_flat"):  # By now it may hold a merged key and the one that overrides.
            return
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} is there twice", problem_mark=key.start_mark
                )
            seen.add(key.value)
            if key.tag != f"{_TAG}merge":
                key.tag = f"{_TAG}str"
        super().flatten_mapping(node)
        vars(node)["is_flat"] = True


for _kind, _pattern in {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "-?(0|[1-9][0-9]*)",
    "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
    "merge": "<<",
}.items():
    Yaml12Loader.add_implicit_resolver(_TAG + _kind, re.compile(f"^({_pattern})$"), None)
