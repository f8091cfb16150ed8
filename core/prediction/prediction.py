"""A predicted outcome, with the signals for its confidence and the reasons that bar its replay."""

from dataclasses import dataclass
from itertools import islice
from math import log, log1p, sqrt

import numpy as np

from wellworn.core.prediction.candidates import Candidate, Search
from wellworn.core.prediction.evidence import WORDING
from wellworn.core.prediction.features import Signals, features_of
from wellworn.core.prediction.fields import is_derived
from wellworn.core.prediction.history import SUMMARY_FIELDS
from wellworn.core.prediction.space import EMBEDDING, WORDS
from wellworn.core.prediction.votes import SAME_REQUEST
from wellworn.core.templates.program import Program
from wellworn.core.work import Outcome

_MOST_SOURCES = 6
_UNLIKE = "This request is unlike those that this answer has been seen with."


@dataclass(slots=True, kw_only=True)
class Prediction:
    outcome: Outcome
    program: Program
    sources: list[str]
    """Ids of examples that have this program: the nearest first, the earliest last."""
    features: list[float]
    obstacles: list[str]
    """Why it may not replay under any budget."""
    private: bool
    """Only other users, fewer than three, have had its constant text. It may not be shown."""


def _logit(chance: float) -> float:
    return log((chance + 0.002) / (1.002 - chance))


class Support:
    """Measures how well the neighbours of a request support one candidate."""

    def __init__(self, search: Search, candidate: Candidate) -> None:
        self._search, self._candidate, votes = search, candidate, search.votes
        self._evidence, values = candidate.evidence, candidate.values
        self._agreeing = np.array(
            [
                evidence in candidate.programs or answer == candidate.answer
                for evidence, answer in zip(votes.evidence, votes.answers, strict=True)
            ]
        )
        self._own = self._agreeing.nonzero()[0]
        self._nearest = int(self._own[0]) if len(self._own) else -1
        self._worded = self._evidence.count(WORDING, values[WORDING]) if WORDING in values else 0
        self._unexplained = self._evidence.unexplained(values)

    def is_related(self) -> bool:
        """Whether the request has enough in common with the evidence for even a draft."""
        search, copies = self._search, self._evidence.copies
        if search.text:
            parts = search.votes.text_parts
            return bool(self._worded or parts[EMBEDDING].min() < 0.65 or parts[WORDS].min() < 0.8)
        # With no text, at most half of the fields may be new in a way that the answer does not copy.
        copied = {".".join(map(str, copy.path)).partition(".None")[0] for copy in copies}
        paths = (path for path in self._unexplained if not is_derived(path))
        differing = sum(not path.startswith((*copied, *SUMMARY_FIELDS)) for path in paths)
        fields = sum(not path.startswith(SUMMARY_FIELDS) for path in search.request.fields)
        return 2 * differing <= max(fields, len(copies))

    def _strangeness(self) -> float:
        """The share of its neighbouring examples that are nearer to one another than the request is to any."""
        votes = self._search.votes
        if len(self._own) < 2:
            return float(votes.distances[self._nearest] > 0.05)
        gaps = np.partition(votes.between[self._own][:, self._own], 1, axis=1)[:, 1]
        return int(np.count_nonzero(gaps + 0.05 < votes.distances[self._nearest])) / len(gaps)

    def prediction(self, rank: int) -> Prediction:
        search, candidate, evidence = self._search, self._candidate, self._evidence
        request, model, signals = search.request, search.model, self._signals()
        facts = request.facts(candidate.spans)
        obstacles = list(evidence.obstacles(request, candidate.values, facts, model.span_rivals))
        if self._is_unlike(signals):
            obstacles.append(_UNLIKE)
        near = (row for row in search.votes.rows.tolist() if row in evidence.members)
        earliest = next(iter(evidence.members))
        rows = dict.fromkeys([*islice(near, 3), *islice(reversed(evidence.members), _MOST_SOURCES)])
        first, *others = rows
        rows = dict.fromkeys(
            [first, *[row for row in others if row != earliest][: _MOST_SOURCES - 2], earliest]
        )
        return Prediction(
            outcome=candidate.outcome,
            program=evidence.program,
            sources=[model.rows[row].stored.id for row in rows],
            features=features_of(rank, evidence.program.key, signals),
            obstacles=obstacles,
            private=evidence.is_private(request.user),
        )

    def _is_unlike(self, signals: Signals) -> bool:
        if self._worded or not self._search.text:
            return False
        if signals.embedding_distance > 0.55 and signals.word_distance > 0.7:
            return True
        # With no other answer near, a vote cannot tell a new kind of request from the one kind known.
        return len(self._search.votes.by_family) == 1 and signals.strangeness > 0.8

    def _signals(self) -> Signals:
        search, candidate, evidence, votes = self._search, self._candidate, self._evidence, self._search.votes
        agreeing, nearest, distances = self._agreeing, self._nearest, votes.distances
        vote, against = float(votes.shares @ agreeing), ~agreeing
        others = np.bincount(votes.label_indexes, votes.shares * against)
        family = votes.by_family.get(evidence.family, 0.0)
        other_family = max((v for name, v in votes.by_family.items() if name != evidence.family), default=0.0)
        kin = np.array([each.family == evidence.family for each in votes.evidence])
        rival = distances[against.argmax()] if len(self._own) < len(distances) else distances[-1] + 0.3
        left_out = [min(max(each, 0.0), 1.0) for each in votes.left_out[self._own[:8]].tolist()]
        equal_against = np.count_nonzero(against & (distances < SAME_REQUEST)) if votes.equal else 0
        unseen = sum(
            not evidence.count(path, value)
            for path, value in candidate.values.items()
            if "copied text" in path
        )
        return Signals(
            share=_logit(candidate.share),
            vote=vote,
            rival_vote=sqrt(max(float(others.max()), 0)),
            family_vote=family,
            rival_family_vote=sqrt(max(other_family, 0)),
            near_vote=_logit(float(votes.closeness @ agreeing)),
            near_family_vote=_logit(float(votes.closeness @ kin)),
            lead=min(max(float(rival - distances[nearest]), -1.0), 1.0),
            variance=votes.variance,
            embedding_distance=float(votes.text_parts[EMBEDDING, nearest]),
            word_distance=float(votes.text_parts[WORDS, nearest]),
            strangeness=self._strangeness(),
            reliability=(sum(left_out) + 0.5) / (len(left_out) + 1),
            examples=log(min(len(evidence.members), 200)),
            worded=log1p(min(self._worded, 20)),
            equal_against=float(equal_against / (votes.equal + 0.5)),
            unseen_words=log1p(search.model.vocabulary.unseen(search.terms)),
            reading=_logit(candidate.chance)
            if search.taggings and search.model.by_roles.keys() - {()}
            else 6.0,
            spans=float(min(len(candidate.spans), 5)),
            unseen_spans=float(min(unseen, 4)),
            span_words=log1p(max((span.count(" ") for span in candidate.spans), default=0)),
            unexplained=float(bool(self._unexplained)),
        )
