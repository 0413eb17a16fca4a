"""Respells a pattern in the syntax that clients share, where that keeps its meaning.

JavaScript compiles every pattern with the `u` flag, which refuses needless escapes. An argument's
pattern also goes to pydantic and to model APIs, which have no lookaround. A result's goes to
Python's `re`, which has no `\\p`.
"""

import re

from coldcall.core.schema.deriving import Direction

_ESCAPE = r"\\(?:x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|[pP]\{\w+\}|.)"
_QUANTIFIER = r"(?:[*+?]|\{[0-9]+(?:,[0-9]*)?\})\??"
_TOKEN = re.compile(
    rf"{_ESCAPE}|\[\^?(?:\\.|[^\]\\])+\]|\(\?(?:P?<\w+>|<?[=!]|.)|{_QUANTIFIER}|.", re.DOTALL
)
_MEMBER = re.compile(rf"({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.DOTALL)
_SET = re.compile(r"\\[dDsSwWpP].*")
_CATEGORY = re.compile(
    r"\\[pP]\{(L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cfon]?)\}"
)
_SHARED_ESCAPE = re.compile(r"\\([dDsSwWfnrtv^$\\.*+?()[\]{}|/]|x..|u(?![dD][89a-fA-F])....)")
_SET_OPERATION = re.compile(r"&&|~~|--|\[:")
_ASSERTIONS = {"^": "^", "$": "$", r"\A": "^", r"\Z": "$", r"\z": "$", r"\b": r"\b", r"\B": r"\B"}
_LOOKAROUND = ("(?=", "(?!", "(?<=", "(?<!")


class _NotShared(Exception):
    pass


def common(pattern: str, direction: Direction) -> str | None:
    try:
        respelled = _respell(_TOKEN.findall(pattern), direction)
        re.compile(_CATEGORY.sub(r"\\w", respelled))  # For brackets, ranges and bounds.
    except (_NotShared, re.error, OverflowError):
        return None
    return respelled


def _respell(tokens: list[str], direction: Direction) -> str:
    written, groups, repeatable = [], [], False
    for token in tokens:
        if re.fullmatch(_QUANTIFIER, token):
            if not repeatable:
                raise _NotShared
            repeatable = False
        elif token in _ASSERTIONS or token == "|":
            token, repeatable = _ASSERTIONS.get(token, token), False
        elif token.startswith("("):
            token, repeatable = _opening(token, direction), False
            groups.append(token)
        elif token == ")":
            repeatable = bool(groups) and groups.pop() not in _LOOKAROUND
        else:
            token, repeatable = _atom(token, direction), True
        written.append(token)
    return "".join(written)


def _opening(token: str, direction: Direction) -> str:
    if token in ("(", "(?:") or (token in _LOOKAROUND and direction == "output"):
        return token
    if re.fullmatch(r"\(\?P?<\w+>", token):
        return "("
    raise _NotShared


def _atom(token: str, direction: Direction) -> str:
    if token in ("[", "]", "{", "}", "[^]"):  # Engines disagree on what these begin or end.
        raise _NotShared
    return _class(token, direction) if token.startswith("[") else _character(token, direction)


def _class(token: str, direction: Direction) -> str:
    opening = "[^" if token.startswith("[^") else "["
    inside = token[len(opening) : -1]
    if _SET_OPERATION.search(inside):
        raise _NotShared

    def member(found: re.Match[str]) -> str:
        ends = [
            rf"\{end[-1]}" if end in ("[", r"\-") else _character(end, direction)
            for end in filter(None, found.groups())
        ]
        return (r"\-" if any(map(_SET.fullmatch, ends)) else "-").join(ends)

    respelled = _MEMBER.sub(member, inside)
    if _SET_OPERATION.search(respelled):
        raise _NotShared
    return f"{opening}{respelled}]"


def _character(token: str, direction: Direction) -> str:
    if not token.startswith("\\") or _SHARED_ESCAPE.fullmatch(token):
        return token
    if _CATEGORY.fullmatch(token) and direction == "input":
        return token
    # To Rust, \< and \> are the ends of a word.
    if len(token) == 2 and not token[1].isalnum() and token[1] not in "<>":
        return token[1]
    raise _NotShared
