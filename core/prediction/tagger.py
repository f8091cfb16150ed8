"""Reads a paraphrase: which spans of a new text play which role in the answer."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from wellworn.core.prediction.crf import Crf, Indexes
from wellworn.core.prediction.example import Example
from wellworn.core.prediction.fields import LAST_STEP
from wellworn.core.prediction.request import Request
from wellworn.core.templates.spans import Span

TOKEN = re.compile(r"[^\W_]+|\S")
_MOST_TOKENS = 96
_MOST_ROLES = 40
_LONGEST_VALUE = 8
_SHARED_WORDS = 16
_BATCH = 24
_EPOCHS = 5
_LEAST_STEPS = 60
_DROPOUT = 0.25

_NONE, _WORD, _SHAPE, _PREFIX, _SUFFIX, _KNOWN, _STEP = range(7)
# A feature joins two traits, each of the token at some offset.
_FEATURES = np.array(
    [
        *((0, trait, 0, _NONE) for trait in range(_STEP)),
        *((offset, _WORD, 0, _NONE) for offset in (-2, -1, 1, 2)),
        *((offset, _WORD, offset + 1, _WORD) for offset in (-2, -1, 0, 1)),
        *((offset, trait, 0, _SHAPE) for offset in (-1, 1) for trait in (_WORD, _SHAPE)),
        *((offset, _KNOWN, 0, _SHAPE) for offset in (-1, 1)),
        (0, _SHAPE, 0, _STEP),
        (-1, _WORD, 0, _STEP),
    ]
).T
_SALTS = np.arange(_FEATURES.shape[1]) * 7_919


class Tagging(NamedTuple):
    chance: float
    spans: tuple[tuple[str, Span], ...]
    """Roles and their places, in the order of the text."""


class _Sentence(NamedTuple):
    features: Indexes
    shared: Indexes
    labels: Indexes


def _hash(text: str) -> int:
    return crc32(text.encode()) >> 2


@lru_cache(maxsize=2**14)
def _traits(token: str) -> tuple[int, ...]:
    if token.isdigit():
        shape = "0" * min(len(token), 5)
    elif not token.isalpha():
        shape = "a0" if token.isalnum() else token
    else:
        shape = "AA" if token.isupper() and len(token) > 1 else "Aa" if token[0].isupper() else "a"
    word = token.lower()
    return 0, *map(_hash, (word, shape, word[:3], word[-3:]))


def tagged_spans(example: Example) -> tuple[tuple[str, Span], ...]:
    return tuple(sorted(zip(example.program.roles, example.spans, strict=True), key=lambda pair: pair[1]))


class Tagger:
    """A CRF with a gazetteer of the values that each role has had. It cannot forget: make a new one."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.trained = 0
        self._crf = Crf(min(2**16, 2_048 + 48 * len(examples)))
        counts = Counter(role for example in examples for role in example.program.roles)
        self._roles = [role for role, _ in counts.most_common(_MOST_ROLES - 4)]
        self._crf.grow(len(self._roles))
        self._gazetteer: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        self._longest: dict[str, int] = {}
        self._random = np.random.default_rng(0)
        by_length = defaultdict(list)
        for sentence in filter(None, map(self._read, examples)):
            by_length[len(sentence.labels)].append(sentence)
        size = min(_BATCH, 1 + len(examples) // 50)
        batches = [
            each[start : start + size] for each in by_length.values() for start in range(0, len(each), size)
        ]
        for _ in range(max(_EPOCHS, min(12, _LEAST_STEPS // (len(batches) + 1)))):
            for place in self._random.permutation(len(batches)):
                self._train(batches[place])

    def learn(self, example: Example) -> None:
        if sentence := self._read(example):
            for _ in range(1 + 4 // self.trained):
                self._train([sentence])

    def _train(self, batch: list[_Sentence]) -> None:
        features = np.stack([sentence.features for sentence in batch], axis=1)
        features *= self._random.random(features.shape, np.float32) > _DROPOUT
        shared = np.stack([sentence.shared for sentence in batch])
        self._crf.train(features, shared, np.stack([sentence.labels for sentence in batch], axis=1))

    def _read(self, example: Example) -> _Sentence | None:
        """Its features are taken before its values join the gazetteer, as those of a new text would be."""
        if example.has_prose or not (tokens := _tokens(example.request)):
            return None
        features, shared = self._features(example.request, tokens)
        labels = np.zeros(len(tokens), np.intp)
        for role, (start, end) in tagged_spans(example):
            if role not in self._roles and len(self._roles) < _MOST_ROLES:
                self._roles.append(role)
                self._crf.grow(len(self._roles))
            inside = [place for place, token in enumerate(tokens) if start <= token.start() < end]
            if role not in self._roles or not inside:
                return None
            labels[inside] = 2 * self._roles.index(role) + 2
            labels[inside[0]] -= 1
            value = tuple(tokens[place][0].lower() for place in inside)
            if len(value) <= _LONGEST_VALUE:
                self._gazetteer[value][role] += 1
                self._longest[value[0]] = max(len(value), self._longest.get(value[0], 0))
        self.trained += 1
        return _Sentence(features, shared, labels)

    def _known(self, words: list[str]) -> list[int]:
        """For each word, its place in the longest known value, and that value's commonest role."""
        marks: list[int] = []
        while (start := len(marks)) < len(words):
            for length in range(min(self._longest.get(words[start], 0), len(words) - start), 0, -1):
                if roles := self._gazetteer.get(tuple(words[start : start + length])):
                    role = max(roles, key=roles.__getitem__)
                    marks += [_hash(f"{role} {place > 0} {length > 1}") for place in range(length)]
                    break
            else:
                marks.append(1)
        return marks

    def _features(self, request: Request, tokens: list[re.Match[str]]) -> tuple[Indexes, Indexes]:
        known = self._known([token[0].lower() for token in tokens])
        table = np.zeros((len(tokens) + 4, _STEP + 1), np.intp)
        table[2:-2, :_KNOWN] = [_traits(token[0][:40]) for token in tokens]
        table[2:-2, _KNOWN] = known
        table[:, _STEP] = _hash(str(request.fields.get(LAST_STEP)))
        places = np.arange(2, len(tokens) + 2)[:, None]
        first, second = (table[places + _FEATURES[n], _FEATURES[n + 1]] for n in (0, 2))
        rows = self._crf.rows - 1
        shared = np.zeros(_SHARED_WORDS, np.intp)
        words = table[2:-2, _WORD][:_SHARED_WORDS]
        shared[: len(words)] = (words * 31 + 17) % rows + 1
        return (first * 1_000_003 + second * 8_191 + _SALTS) % rows + 1, shared

    def tag(self, request: Request) -> list[Tagging]:
        """The likeliest readings, best first; none if the text is too long."""
        if not (tokens := _tokens(request)):
            return []
        taggings = []
        for chance, labels in self._crf.best_paths(*self._features(request, tokens)):
            spans: list[tuple[str, Span]] = []
            for token, label in zip(tokens, labels, strict=True):
                if label % 2:
                    spans.append((self._roles[label // 2], token.span()))
                elif label:
                    spans[-1] = spans[-1][0], (spans[-1][1][0], token.end())
            taggings.append(Tagging(min(chance, 1.0), tuple(spans)))
        return taggings


def _tokens(request: Request) -> list[re.Match[str]]:
    tokens = list(TOKEN.finditer(request.text or ""))
    return tokens if len(tokens) <= _MOST_TOKENS else []
