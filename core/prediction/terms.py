"""The words of a text as a short vector, in which rare words count most."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from wellworn.core.prediction.tagger import TOKEN
from wellworn.core.templates.spans import Span
from wellworn.core.vectors.index import pack

DIMENSIONS = 1_024
_MOST_WORDS = 300
_STEM = 5
_PAIR_WEIGHT = 0.5

Terms = dict[int, float]
"""Hashes of words and of pairs of words, with their weights."""


def symbols_of(text: str, spans: Iterable[tuple[str, Span]] = ()) -> list[str]:
    """The text's words in lower case, with its role in place of each span."""
    symbols, done = [], 0
    for role, (start, end) in spans:
        symbols += [*TOKEN.findall(text[done:start].lower()), f"⟦{role}⟧"]
        done = end
    return symbols + TOKEN.findall(text[done:].lower())


@lru_cache(maxsize=2**14)
def _hashes(symbol: str) -> tuple[int, int]:
    stem = symbol[:_STEM].removesuffix("s") if symbol.isalpha() else symbol
    return crc32(symbol.encode()), crc32(stem.encode(), 1)


def terms_of(symbols: list[str]) -> Terms:
    hashes = [_hashes(symbol[:60]) for symbol in symbols[:_MOST_WORDS] if len(symbol) > 1 or symbol.isalnum()]
    terms = {(first * 1_000_003 + second) >> 8: _PAIR_WEIGHT for (_, first), (_, second) in pairwise(hashes)}
    for word, stem in hashes:
        terms[word], terms[stem] = 0.5, 1.0
    return terms


class Vocabulary:
    """How many examples have each term."""

    def __init__(self) -> None:
        self._counts = Counter[int]()
        self._texts = 0

    def add(self, terms: Terms) -> None:
        self._counts.update(terms.keys())
        self._texts += 1

    def remove(self, terms: Terms) -> None:
        self._texts -= 1
        for term in terms:
            self._counts[term] -= 1
            if not self._counts[term]:
                del self._counts[term]

    def unseen(self, terms: Terms) -> int:
        """How many of its words no example has."""
        return sum(weight == 1 and term not in self._counts for term, weight in terms.items())

    def vector(self, terms: Terms) -> NDArray[np.int8]:
        if not terms:
            return np.zeros(DIMENSIONS, np.int8)
        hashes = np.fromiter(terms, np.int64)
        counts = np.array([self._counts.get(term, 0) for term in terms])
        weights = np.fromiter(terms.values(), float) * np.log1p((self._texts + 10) / (counts + 2))
        vector = np.bincount(hashes % DIMENSIONS, weights * ((hashes >> 12 & 1) * 2 - 1), DIMENSIONS)
        return np.frombuffer(pack(vector), np.int8)
