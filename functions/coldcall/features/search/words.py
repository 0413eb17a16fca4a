"""How text is cut up, in the same way when it is indexed and when it is searched for."""

import re
import unicodedata
from collections.abc import Callable

import Stemmer

_STOP_TEXT = """
a about above after again against all also am an and any are as at be because been before being
below between both but by can could d did do does doing down during each few for from further had
has have having he her here hers him his how i if in into is it its just ll m me might more most
must my myself no nor not now of off on once only or other our ours out over own please re s same
shall she should so some such t than that the their them then there these they this those through to
too under until up us ve very was we were what when where which while who whom why will with would
you your yours
"""
_STOP_WORDS = frozenset(_STOP_TEXT.split())
_CJK = "\u3400-\u9fff"
"""Written without spaces, so each character counts as a word."""
_WORD = rf"[{_CJK}]|[^\W_{_CJK}]+"
_LONGEST_WORD = 100

_stemmer = Stemmer.Stemmer("english")


def of(text: str, punctuation: bool = False) -> list[str]:
    """In lower case and without accents."""
    text, word = text.lower(), "[a-z0-9]+"
    if not text.isascii():  # That pattern takes longer to compile than a search does.
        parts, word = unicodedata.normalize("NFD", text), _WORD
        text = "".join(part for part in parts if not unicodedata.combining(part))
    return re.findall(rf"{word}|\S" if punctuation else word, text)


def of_query(query: str) -> list[str]:
    words = of(query)
    return [word for word in words if word not in _STOP_WORDS] or words


def spaced(name: str) -> str:
    """getHTTPStatus_v2 as get HTTP Status v2."""
    return re.sub(r"[_.-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)


def stems(words: list[str]) -> list[str]:
    return list(_stemmer.stemWords(words))


def pieces(words: list[str], id_of: Callable[[str], int | None]) -> list[int]:
    """WordPiece: the longest known start of each word, then of its rest, and so on."""
    tokens = [token for word in words for token in _pieces(word, id_of) or ["[UNK]"]]
    return [id for id in map(id_of, tokens) if id is not None]


def _pieces(word: str, id_of: Callable[[str], int | None]) -> list[str] | None:
    found, mark = [], ""
    while 0 < len(word) <= _LONGEST_WORD:
        starts = (word[:end] for end in range(len(word), 0, -1))
        known = next((start for start in starts if id_of(mark + start) is not None), None)
        if known is None:
            return None
        found.append(mark + known)
        word, mark = word.removeprefix(known), "##"
    return found
