"""Fills the programs of a request's neighbours from that request, and ranks the outcomes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from math import exp, log

from wellworn.core.prediction.evidence import WORDING, Evidence, values_of
from wellworn.core.prediction.example import outcome_from
from wellworn.core.prediction.fields import Fields
from wellworn.core.prediction.model import Model
from wellworn.core.prediction.request import Request
from wellworn.core.prediction.tagger import Tagging, tagged_spans
from wellworn.core.prediction.terms import symbols_of, terms_of
from wellworn.core.prediction.votes import Votes
from wellworn.core.templates.spans import Span
from wellworn.core.templates.stages import exact_digest
from wellworn.core.templates.wording import parses, wording_of
from wellworn.core.work import Outcome

_PROGRAMS = 6
_VOTE_WEIGHT = 5.0
_FAMILY_WEIGHT = 4.0
_TOOLS_WEIGHT = 2.0
_RECURRENCE_WEIGHT = 2.0
_TAG_WEIGHT = 0.8
_WORDING_WEIGHT = 0.7


@dataclass(slots=True)
class Candidate:
    evidence: Evidence
    spans: list[str]
    values: Fields
    chance: float
    """Of this reading of the text."""
    score: float
    outcome: Outcome = field(init=False)
    answer: str = field(init=False)
    share: float = field(init=False)
    """Its part of the scores of all candidates, with those that have the same outcome."""
    programs: list[Evidence] = field(init=False)
    """All that give this outcome."""


class Search:
    def __init__(self, model: Model, request: Request, vector: bytes | None, skipped: list[int]) -> None:
        self.model, self.request, self.text = model, request, request.text or ""
        self.taggings = model.tagger.tag(request) if model.tagger else []
        self.terms = terms_of(self._symbols_of(self.taggings[0].spans if self.taggings else ()))
        model.space.put(0, model.point(request, vector, self.terms))
        self.votes = Votes(model, skipped)
        self._symbols: dict[tuple[tuple[str, Span], ...], list[str]] = {}
        self._by_roles: dict[tuple[str, ...], list[Tagging]] = {}
        for tagging in self.taggings:
            self._by_roles.setdefault(tuple(sorted(role for role, _ in tagging.spans)), []).append(tagging)

    def _symbols_of(self, spans: tuple[tuple[str, Span], ...]) -> list[str]:
        return symbols_of(self.text, self.request.with_identifiers(spans))

    def _vote(self, evidence: Evidence) -> float:
        own, family = self.votes.by_program.get(evidence, 0), self.votes.by_family.get(evidence.family, 0)
        vote = _VOTE_WEIGHT * own + _FAMILY_WEIGHT * family + 0.2 * log(len(evidence.members))
        if self.request.in_thread:
            vote += _TOOLS_WEIGHT * self.votes.by_tools.get(evidence.tools, 0)
            # A reply in free text may be the likeliest kind of step, but no stored wording of it will be right.
            vote += _RECURRENCE_WEIGHT * log(self.model.recurrence(evidence)) / len(evidence.members)
        return vote

    def _programs(self) -> list[Evidence]:
        """Those with most votes, the nearest example's, and the best that have the roles found in the text."""
        found = [*nlargest(_PROGRAMS, self.votes.by_program, key=self._vote), self.votes.evidence[0]]
        for roles in list(self._by_roles)[:3]:
            having = self.model.by_roles.get(roles, {})
            near = [evidence for evidence in self.votes.by_program if evidence in having]
            if not near and roles:
                near = [
                    each for each in having if each.family in self.votes.by_family and self._is_live(each)
                ]
            found += nlargest(3, near, key=self._vote)
        return list(dict.fromkeys(found))

    def _is_live(self, evidence: Evidence) -> bool:
        return self.model.drift.is_live(next(reversed(evidence.members)))

    def nearest_row(self, evidence: Evidence) -> int:
        if evidence in self.votes.by_program:
            return int(self.votes.rows[self.votes.evidence.index(evidence)])
        return next(reversed(evidence.members))

    def _readings(self, evidence: Evidence) -> Iterator[tuple[Tagging, list[str]]]:
        """Ways to fill a program's spans: by the tagger, or else by the wording of its nearest example."""
        example = evidence.members[self.nearest_row(evidence)].example
        taggings = self._by_roles.get(tuple(evidence.roles), [])[:2]
        # Spans of one role are given out in the order in which the example's text has them.
        order = sorted(range(len(example.spans)), key=lambda n: (example.program.roles[n], example.spans[n]))
        for tagging in taggings:
            places = dict(zip(order, sorted(tagging.spans), strict=True))
            yield tagging, [self.text[slice(*places[number][1])] for number in range(len(order))]
        trained = self.model.tagger.trained if self.model.tagger and self.taggings else 0
        if taggings and trained > 20:
            return
        chance = (1 + trained) ** -1.3
        if not example.spans:
            yield Tagging(chance, ()), []
            return
        wording = wording_of(example.request.text or "", example.spans)
        for spans in parses(wording, self.text)[0][:2]:
            placed, start = [], 0
            for (role, _), before, number in zip(
                tagged_spans(example), wording[::2], wording[1::2], strict=False
            ):
                start += len(str(before))
                placed.append((role, (start, start := start + len(spans[int(number)]))))
            yield Tagging(chance, tuple(placed)), spans

    def _candidates(self) -> Iterator[Candidate]:
        for evidence in self._programs():
            vote, read = self._vote(evidence), set()
            for tagging, spans in self._readings(evidence):
                if tagging.spans in read:
                    continue
                read.add(tagging.spans)
                if tagging.spans not in self._symbols:
                    self._symbols[tagging.spans] = self._symbols_of(tagging.spans)
                values = values_of(self.request, self._symbols[tagging.spans], spans)
                worded = evidence.count(WORDING, values[WORDING]) if WORDING in values else 0
                score = vote + _TAG_WEIGHT * log(tagging.chance) + _WORDING_WEIGHT * min(worded, 2)
                yield Candidate(evidence, spans, values, tagging.chance, score)

    def ranked(self, limit: int) -> list[Candidate]:
        """Distinct outcomes, best first."""
        candidates = sorted(self._candidates(), key=lambda candidate: -candidate.score)
        distinct: dict[str, Candidate] = {}
        total = 0.0
        for candidate in candidates:
            weight = exp(candidate.score - candidates[0].score)
            if len(distinct) >= max(limit, 2) and weight < 0.02:
                total += weight
                continue
            if outcome := outcome_from(candidate.evidence.program, self.request.facts(candidate.spans)):
                candidate.outcome, candidate.answer = outcome, exact_digest(outcome)
                candidate.share, candidate.programs = 0.0, []
                first = distinct.setdefault(candidate.answer, candidate)
                first.share += weight
                first.programs.append(candidate.evidence)
                total += weight
        for candidate in distinct.values():
            candidate.share /= total
        return sorted(distinct.values(), key=lambda candidate: -candidate.share)
