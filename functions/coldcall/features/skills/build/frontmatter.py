"""Reads the top of a SKILL.md, and holds it to the Agent Skills specification."""

import re

import yaml

from coldcall.compiler.problems import Unusable
from coldcall.compiler.yaml_12 import Yaml12Loader
from coldcall.core.codec import Json
from coldcall.core.schema import encoding

_BLOCK = re.compile(r"---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*")
_LONGEST = {"description": 1024, "compatibility": 500}


def read(data: bytes, folder: str) -> Json:
    try:
        if not (block := _BLOCK.match(data.decode())):
            raise Unusable(
                "its first line must be ---, and another such line must end its frontmatter. "
                "Lines end in LF or CRLF."
            )
        fields = encoding.plain(yaml.load("\n" + block[1], Yaml12Loader))
    except UnicodeError:
        raise Unusable("it is not UTF-8 text. Save it as UTF-8.") from None
    except (yaml.YAMLError, encoding.Unencodable, TypeError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise Unusable(
            f"its frontmatter is not YAML: {cause}. Quote a value that has a colon, and indent "
            "with plain spaces."
        ) from None
    if not isinstance(fields, dict):
        raise Unusable("its frontmatter must have the lines `name: ...` and `description: ...`.")
    if not (isinstance(name := fields.get("name"), str) and _NAME.fullmatch(name)):
        raise Unusable(
            f"its name is {name!r}. Give 1 to 64 of a-z and 0-9, with single hyphens between."
        )
    if name != folder:
        raise Unusable(f"its name is {name!r}, and its folder's is {folder!r}. Make them the same.")
    for field in {"description"} | (fields.keys() & _LONGEST.keys()):
        text = fields.get(field)
        if not (isinstance(text, str) and text.strip() and len(text) <= _LONGEST[field]):
            has = f" It has {len(text):,}." if isinstance(text, str) else ""
            raise Unusable(f"its {field} must be text of 1 to {_LONGEST[field]:,} characters.{has}")
    return fields
