"""All that has been learned from a set of examples. It takes new ones as they come, and is rebuilt as it grows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from wellworn.core.prediction.coincidences import Coincidences
from wellworn.core.prediction.crf import Floats, Indexes
from wellworn.core.prediction.drift import Drift
from wellworn.core.prediction.evidence import Evidence, Member, SpanRivals, tools_of, values_of
from wellworn.core.prediction.example import Example, explains
from wellworn.core.prediction.fields import comparisons
from wellworn.core.prediction.metric import learned_weights
from wellworn.core.prediction.request import Request
from wellworn.core.prediction.space import Point, Space
from wellworn.core.prediction.tagger import Tagger, tagged_spans
from wellworn.core.prediction.terms import Terms, Vocabulary, symbols_of, terms_of
from wellworn.core.templates.program import Program

_LEAST_FOR_METRIC = 6
_PROGRAMS_TRIED = 4
_TAGGED_SHARE = 0.02
_MOST_TAGGED = 3_000


class Stored(NamedTuple):
    seq: int
    id: str
    example: Example
    vector: bytes | None


@dataclass(slots=True)
class _Row:
    stored: Stored
    evidence: Evidence


def _symbols(example: Example) -> list[str]:
    return symbols_of(example.request.text or "", example.request.with_identifiers(tagged_spans(example)))


def _labels(examples: list[Example]) -> Indexes:
    """What the weights should tell apart: programs, and where a program never recurs, at least its tools."""
    counts = Counter(example.program.key for example in examples)
    names = [example.program.key for example in examples]
    if len({tools_of(example.program) for example in examples}) > 1:
        names = [
            key if counts[key] > 1 or not example.request.in_thread else tools_of(example.program)
            for key, example in zip(names, examples, strict=True)
        ]
    return np.unique(names, return_inverse=True)[1]


class Model:
    def __init__(self, stored: Sequence[Stored] = ()) -> None:
        """`stored` is in order of time."""
        self.rows: dict[int, _Row] = {}
        self.span_rivals: SpanRivals = {}
        self.by_roles: dict[tuple[str, ...], dict[Evidence, None]] = {}
        self.vocabulary = Vocabulary()
        self.space = Space([self._fields(each.example.request) for each in stored])
        self.drift = Drift(self.space)
        self._background = Vocabulary()
        self._by_tools = Counter[str]()
        self._programs_by_tools = Counter[str]()
        self._by_id: dict[str, int] = {}
        self._programs: dict[str, Evidence] = {}
        self._numbers = count()
        self._free_rows: list[int] = []
        self._coincidences = Coincidences()

        copied = [self._coincidences.count(each.example) for each in stored]
        examples = list(map(self._coincidences.without, (each.example for each in stored), copied))
        spanned = sum(bool(example.spans) for example in examples)
        self.tagger = Tagger(examples[-_MOST_TAGGED:]) if spanned > _TAGGED_SHARE * len(examples) else None
        symbols = list(map(_symbols, examples))
        terms = list(map(self._count_terms, (example.request for example in examples), symbols))
        for row, (each, words) in enumerate(zip(stored, terms, strict=True), 1):
            self.space.put(row, self.point(each.example.request, each.vector, words))
        if len(stored) >= _LEAST_FOR_METRIC:
            self.space.weights = learned_weights(self.space, _labels(examples))
        for row, (each, example, own_symbols) in enumerate(zip(stored, examples, symbols, strict=True), 1):
            self._index(row, each, example, own_symbols, row + 1)

    @staticmethod
    def _fields(request: Request) -> dict[str, str | float]:
        return request.fields | comparisons(request.fields)

    def _count_terms(self, request: Request, symbols: list[str]) -> Terms:
        self.vocabulary.add(terms := terms_of(symbols))
        self._background.add(terms_of(symbols_of(request.background)))
        return terms

    def point(self, request: Request, vector: bytes | None, terms: Terms) -> Point:
        background = terms_of(symbols_of(request.background))
        return Point(
            (
                np.frombuffer(vector, np.int8) if vector else None,
                self.vocabulary.vector(terms) if terms else None,
                self._background.vector(background) if background else None,
            ),
            self._fields(request),
        )

    def distances(self, row: int, end: int | None = None) -> Floats:
        """From a row to all before `end`."""
        return self.space.distances(np.array([row]), slice(end or self.space.size))[0].ravel()

    def add(self, stored: Stored) -> None:
        example = self._coincidences.without(stored.example, self._coincidences.count(stored.example))
        if example.spans and self.tagger is None and len(self.rows) < 1 / _TAGGED_SHARE:
            self.tagger = Tagger([])
        if self.tagger:
            self.tagger.learn(example)
        row, symbols = self._free_rows.pop() if self._free_rows else self.space.size, _symbols(example)
        self.space.put(
            row, self.point(example.request, stored.vector, self._count_terms(example.request, symbols))
        )
        self._index(row, stored, example, symbols, None)

    def set_vector(self, stored: Stored) -> None:
        if (row := self._by_id.get(stored.id)) is not None:
            self.rows[row].stored = stored
            example = self.rows[row].evidence.members[row].example
            self.space.put(row, self.point(example.request, stored.vector, terms_of(_symbols(example))))

    def _index(self, row: int, stored: Stored, example: Example, symbols: list[str], end: int | None) -> None:
        distances = self.distances(row, end)
        near = self.drift.nearest(distances, 16)
        evidence = self._evidence_for(example, near)
        self.rows[row], self._by_id[stored.id] = _Row(stored, evidence), row
        self._by_tools[evidence.tools] += 1
        self._add_member(row, example, symbols, evidence)
        self.drift.add(row, stored.seq, evidence.number, distances, near)

    def _add_member(self, row: int, example: Example, symbols: list[str], evidence: Evidence) -> None:
        if example.program.key != evidence.program.key:
            example = _as_example_of(evidence.program, example)
            symbols = _symbols(example)
        values = values_of(example.request, symbols, example.facts["spans"])
        evidence.add(row, Member(example, values), self.span_rivals)

    def _evidence_for(self, example: Example, near: Indexes) -> Evidence:
        """A value may be copied by chance, or from either of two fields, so like programs are tried first."""
        program = example.program
        if program.key in self._programs:
            return self._programs[program.key]
        others = list(dict.fromkeys(self.rows[row].evidence for row in near.tolist()))[:_PROGRAMS_TRIED]
        others = [] if program.roles else [other for other in others if not other.roles]
        for other in others:
            if other.copies and explains(other.program, example):
                return other
            if len(other.members) >= 3 and explains(other.program, example):
                return other
        evidence = self._programs[program.key] = Evidence(next(self._numbers), program)
        self._programs_by_tools[evidence.tools] += 1
        self.by_roles.setdefault(tuple(evidence.roles), {})[evidence] = None
        for other in others:
            if all(explains(program, member.example) for member in other.members.values()):
                for row, member in other.members.items():
                    self.rows[row].evidence, self.drift.labels[row] = evidence, evidence.number
                    self._add_member(row, member.example, [], evidence)
                self._drop(other)
        return evidence

    def rows_of(self, ids: Iterable[str]) -> list[int]:
        return [self._by_id[id] for id in ids if id in self._by_id]

    def recurrence(self, evidence: Evidence) -> float:
        """The share of answers with these tools that repeat an earlier program. It is near 0 for free text."""
        examples, programs = self._by_tools[evidence.tools], self._programs_by_tools[evidence.tools]
        return (examples - programs + 1) / (examples + 1)

    def _drop(self, evidence: Evidence) -> None:
        self._programs_by_tools[evidence.tools] -= 1
        del self._programs[evidence.program.key], self.by_roles[tuple(evidence.roles)][evidence]

    def discard(self, id: str) -> None:
        """Take an example out of the neighbours and the evidence. The tagger and the weights keep what it taught."""
        if (row := self._by_id.pop(id, None)) is None:
            return
        evidence = self.rows.pop(row).evidence
        example = evidence.members[row].example
        self.vocabulary.remove(terms_of(_symbols(example)))
        self._background.remove(terms_of(symbols_of(example.request.background)))
        evidence.remove(row)
        self._by_tools[evidence.tools] -= 1
        if not evidence.members:
            self._drop(evidence)
        self.space.put(row, Point((None, None, None), {}))
        self.drift.remove(row)
        self._free_rows.append(row)


def _as_example_of(program: Program, example: Example) -> Example:
    return Example(request=example.request, program=program, answer=example.answer, size=example.size)
