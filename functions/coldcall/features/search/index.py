"""Ranks tools by BM25, and by meaning if the build has added that."""

import heapq
import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from coldcall.core.codec import Json
from coldcall.core.manifest.entries import Access
from coldcall.core.manifest.typed import from_json
from coldcall.features.search import words

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75
"""BM25's k1 and b, at their usual values."""
_WORDS_BESIDE_MEANING = 0.02


class Stored(NamedTuple):
    """The manifest's `search`. A tool is known by its position in `names`."""

    names: list[str]
    lengths: list[int]
    rules: list[Json]
    """The distinct access rules."""
    rule: list[int]
    postings: dict[str, str]
    """For each stem, the position of a tool once for each time that it has the stem."""
    meaning: Json | None = None


class Index:
    def __init__(self, stored: Json, folder: str) -> None:
        self._stored = Stored(**stored)
        self._rules = [from_json(Access, rule) for rule in self._stored.rules]
        self._meaning = None
        if self._stored.meaning:
            from coldcall.features.search.meaning import Meaning

            self._meaning = Meaning(self._stored.meaning, len(self._stored.names), folder)

    def search(self, query: str, limit: int, admits: Callable[[Access], bool]) -> list[str]:
        """Other tools have no effect at all, so not even the order tells of them."""
        names, admitted = self._stored.names, [*map(admits, self._rules)]
        reachable = {tool for tool, rule in enumerate(self._stored.rule) if admitted[rule]}
        asked = words.of_query(query)
        scores = self._word_scores(asked, reachable)
        if self._meaning and asked:
            near = self._meaning.nearness(asked)
            scores = {t: near[t] + _WORDS_BESIDE_MEANING * scores.get(t, 0) for t in reachable}
        if query in names and names.index(query) in reachable:
            scores[names.index(query)] = math.inf
        return [names[tool] for tool in heapq.nlargest(limit, sorted(scores), scores.__getitem__)]

    def _word_scores(self, asked: list[str], reachable: set[int]) -> dict[int, float]:
        lengths, scores = self._stored.lengths, dict[int, float]()
        usual = sum(map(lengths.__getitem__, reachable)) / (len(reachable) or 1)
        for stem in dict.fromkeys(words.stems(asked)):
            counts = Counter(map(int, self._stored.postings.get(stem, "").split()))
            having = reachable.intersection(counts)
            rarity = math.log(1 + (len(reachable) - len(having) + 0.5) / (len(having) + 0.5))
            for tool in having:
                damping = _SATURATION * (1 + _LENGTH_WEIGHT * (lengths[tool] / usual - 1))
                share = counts[tool] * (_SATURATION + 1) / (counts[tool] + damping)
                scores[tool] = scores.get(tool, 0) + rarity * share
        return scores
