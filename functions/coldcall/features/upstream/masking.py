"""Takes the credentials that a service was given out of whatever it says."""

import base64
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

_HIDDEN = b"[hidden]"
# A short key, such as "demo" or "3", may as well be a part of the service's data.
_LEAST_ALONE = 5
_LEAST_INSIDE_A_WORD = 8
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=%[0-9A-Fa-f]{2})|(?<=\\[nrt])|(?<=\\u[0-9A-Fa-f]{4}))"
_WORD_END = "(?![A-Za-z0-9])"
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}
_CREDENTIAL_NAME = re.compile(
    r"(authorization|auth|token|secret|password"
    r"|(^|^x|api|app|application|access|auth|functions|private|secret|subscription)[-_]?key)$",
    re.IGNORECASE,
)


def is_credential(name: str) -> bool:
    """By the name of a header or a variable."""
    return bool(_CREDENTIAL_NAME.search(name))


def masked(data: bytes, credentials: Iterable[tuple[str, str]]) -> bytes:
    """Each credential comes with the name that it was sent under."""
    forms = {(name, form) for name, secret in credentials for form in _forms(secret.strip())}
    for name, form in sorted(forms, key=lambda pair: (-len(pair[1]), pair)):
        # Letters and digits are never escaped, so most replies need no pattern.
        if max(re.findall(b"[A-Za-z0-9]*", form.encode()), key=len) in data:
            data = _pattern(name, form).sub(rb"\1" + _HIDDEN, data)
    return data


def _forms(secret: str) -> Iterator[str]:
    if secret:
        yield secret
    if len(secret) < _LEAST_INSIDE_A_WORD:
        return
    raw = secret.encode()
    yield from (raw.hex(), raw.hex().upper())
    for encode in base64.b64encode, base64.urlsafe_b64encode:
        yield encode(raw).decode()
        # Inside longer data it can start at three offsets, and shares a digit with each neighbour.
        for offset, start in enumerate((0, 2, 3)):
            yield encode(bytes(offset) + raw)[start : (offset + len(raw)) * 4 // 3].decode()


@lru_cache(64)
def _pattern(name: str, form: str) -> re.Pattern[bytes]:
    lead, end = "", ""
    if len(form) < _LEAST_INSIDE_A_WORD:
        lead, end = _WORD_START, _WORD_END
    if len(form) < _LEAST_ALONE:
        lead += f"(?i:{_spellings(name)})(?:{_spellings('=')}|:? )"
    return re.compile(f"({lead}){_spellings(form)}{end}".encode())


def _spellings(text: str) -> str:
    return "".join(c if c.isascii() and c.isalnum() else _escapes(c) for c in text)


def _escapes(character: str) -> str:
    """As a URL, JSON or HTML writes it, also inside another of its kind."""
    code, pair = ord(character), character.encode("utf-16-be").hex(" ", 2).split()
    every = [
        "".join(f"%(?:25)*{byte:02x}" for byte in character.encode()),
        "".join(rf"\\{{1,8}}u{unit}" for unit in pair),
        f"&(?:#0*{code}|#x0*{code:x}|{_ENTITIES.get(character, f'#{code}')});",
        r"\\{0,7}" + re.escape(character),
        *{" ": [r"\+"], "\n": [r"\\{1,8}n"]}.get(character, ()),
    ]
    return f"(?i:{'|'.join(every)})"
