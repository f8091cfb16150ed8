"""Finds the best seed among one tenant's patterns of a node type and layer, with vectorized scoring."""

from collections.abc import Collection
from dataclasses import dataclass, field
from operator import attrgetter
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from wellworn.core.canonical import canonical
from wellworn.core.namespace import project_of
from wellworn.core.patterns.constraint_counts import MOST_CONSTRAINTS, ConstraintCounter, Counts
from wellworn.core.patterns.score import (
    PLACES,
    STATES,
    Conventions,
    ScoredCandidate,
    SeedCandidate,
    Weights,
    convention_agreement,
    exclusion_reason,
    score,
)
from wellworn.core.work import Work

__all__ = ["Ranking", "ScoredCandidate", "SeedCandidate", "Weights"]

_COLUMNS = {
    "state": np.uint8,  # 0 in a vacant slot
    "total": np.uint8,
    "required": np.uint8,
    "style": np.int32,
    "success": np.float64,
    # A tie goes to the lowest of each in turn: minus the observations, then the id, eight bytes at a time.
    "evidence": np.int64,
    "id": np.uint64,
    "id_rest": np.uint64,
}
_NOISE = 0.5 * 10**-PLACES
_MOST_BASE_SCORES = 32
_FEW = 8
_ID = Struct(">QQ")
_is_required = attrgetter("required")
_INELIGIBLE_PENALTY = np.uint8(9)  # more than any score


@dataclass(slots=True)
class _BaseScores:
    """The input-independent part of each slot's score, for one set of weights, states and conventions."""

    fixed: NDArray[np.float64]
    per_pass: NDArray[np.float64]
    bonuses: list[float] = field(default_factory=list)
    stale: set[int] = field(default_factory=set)


class Ranking:
    def __init__(self) -> None:
        self._slots: dict[str, int] = {}
        self._candidates: dict[int, SeedCandidate] = {}
        self._vacant: list[int] = []
        self._size = 0
        self._columns = {name: np.zeros(0, kind) for name, kind in _COLUMNS.items()}
        self._counter = ConstraintCounter()
        # A style is a candidate's conventions and owner. Few differ, so each is compared with the work once.
        self._style_numbers: dict[bytes, int] = {}
        self._styles: list[tuple[Conventions, str | None]] = []
        self._owners: set[str | None] = set()
        self._cached_scores: dict[tuple[object, ...], _BaseScores] = {}

    def __len__(self) -> int:
        return len(self._slots)

    def get(self, id: str) -> SeedCandidate | None:
        return self._candidates[self._slots[id]] if id in self._slots else None

    def put(self, *candidates: SeedCandidate) -> None:
        """Add candidates, or replace those with their ids."""
        if not candidates:
            return
        if any(len(candidate.constraints) > MOST_CONSTRAINTS for candidate in candidates):
            raise ValueError(f"a candidate can have at most {MOST_CONSTRAINTS} constraints")
        placed = {self._place(candidate): candidate for candidate in {c.id: c for c in candidates}.values()}
        self._counter.add((slot, candidate.constraints) for slot, candidate in placed.items())
        slots, styles = np.fromiter(placed, np.intp), dict[tuple[int, str | None], int]()
        rows = [self._row(candidate, styles) for candidate in placed.values()]
        for column, cells in zip(self._columns.values(), zip(*rows, strict=True), strict=True):
            column[slots] = np.array(cells, column.dtype)
        self._mark_stale(placed)

    def _place(self, candidate: SeedCandidate) -> int:
        self.remove(candidate.id)
        if not self._vacant:
            self._grow()
        slot = self._slots[candidate.id] = self._vacant.pop()
        self._candidates[slot] = candidate
        return slot

    def _row(self, candidate: SeedCandidate, styles: dict[tuple[int, str | None], int]) -> tuple[float, ...]:
        """The candidate's value for each column. `styles` caches style numbers by object identity."""
        if (key := (id(candidate.conventions), candidate.only)) not in styles:
            style = candidate.conventions or None, candidate.only
            styles[key] = self._style_numbers.setdefault(canonical(style), len(self._styles))
            if styles[key] == len(self._styles):
                self._styles.append(style)
                self._owners.add(candidate.only)
        checks = candidate.constraints
        return (
            STATES.index(candidate.state) + 1,
            len(checks),
            sum(map(_is_required, checks)),
            styles[key],
            candidate.success,
            -candidate.observations,
            *_ID.unpack(candidate.id.encode()[:16].ljust(16, b"\0")),
        )

    def remove(self, id: str) -> None:
        if (slot := self._slots.pop(id, None)) is None:
            return
        candidate = self._candidates.pop(slot)
        self._counter.discard(slot, candidate.constraints)
        self._columns["state"][slot] = 0
        self._vacant.append(slot)
        self._mark_stale([slot])

    score = staticmethod(score)

    def best(
        self, work: Work, *, development: bool, weights: Weights, threshold: float, trial_threshold: float
    ) -> ScoredCandidate | None:
        """The best candidate above `threshold`. Failing that, in development, an unvalidated one as a trial."""
        if not self._slots:
            return None
        optional, required = self._counter.count(work.input, self._size)
        eligible = required == self._columns["required"]
        found = self._top(work, weights, _offered(development), optional, eligible, threshold)
        if found is None and development:
            found = self._top(work, weights, STATES[:1], optional, eligible, trial_threshold)
            if found:
                found.trial = True
        return found

    def nearest_miss(self, work: Work, *, development: bool, weights: Weights) -> ScoredCandidate | None:
        """The highest score in the work's language, however low, and even if a required constraint fails."""
        if not self._slots:
            return None
        optional, required = self._counter.count(work.input, self._size)
        passed = optional.astype(np.int16) + required - self._columns["required"]
        return self._top(work, weights, _offered(development), passed, np.ones(self._size, bool), -1)

    def _top(
        self,
        work: Work,
        weights: Weights,
        states: tuple[str, ...],
        passed: Counts | NDArray[np.int16],
        eligible: NDArray[np.bool_],
        above: float,
    ) -> ScoredCandidate | None:
        base = self._base_scores(work, weights, states)
        scores = base.per_pass * passed
        scores += base.fixed
        slot = scores.argmax()
        if not eligible[slot]:
            scores -= ~eligible * _INELIGIBLE_PENALTY
            slot = scores.argmax()
        if scores[slot] <= above + _NOISE:
            return None
        tied = (scores >= scores[slot] - _NOISE).nonzero()[0]
        return score(self._first(tied[eligible[tied]]), work, weights)

    def _first(self, tied: NDArray[np.intp]) -> SeedCandidate:
        for name in ("evidence", "id", "id_rest"):
            if len(tied) > _FEW:
                cells = self._columns[name][tied]
                tied = tied[cells == cells[cells.argmin()]]
        candidates = map(self._candidates.__getitem__, tied.tolist())
        return min(candidates, key=lambda candidate: (-candidate.observations, candidate.id))

    def _base_scores(self, work: Work, weights: Weights, states: tuple[str, ...]) -> _BaseScores:
        project = project_of(work.namespace)
        key = (
            *vars(weights).values(),
            states,
            canonical(work.conventions),
            project in self._owners and project,
        )
        base = self._cached_scores.pop(key, None)
        if base is None:
            base = _BaseScores(np.empty(self._size), np.empty(self._size))
            self._fill(base, slice(None), work, weights, states)
        elif base.stale:
            self._fill(base, np.fromiter(base.stale, np.intp), work, weights, states)
        self._cached_scores[key] = base
        if len(self._cached_scores) > _MOST_BASE_SCORES:
            del self._cached_scores[next(iter(self._cached_scores))]
        return base

    def _fill(
        self,
        base: _BaseScores,
        slots: slice | NDArray[np.intp],
        work: Work,
        weights: Weights,
        states: tuple[str, ...],
    ) -> None:
        base.stale.clear()
        base.bonuses += [
            -np.inf
            if exclusion_reason(ours, only, work)
            else weights.conventions * convention_agreement(ours, work.conventions)
            for ours, only in self._styles[len(base.bonuses) :]
        ]
        by_state = [
            weights.state * weights.of_state(state) if state in states else -np.inf for state in STATES
        ]
        state, total, required, style, success, *_ = (column[slots] for column in self._columns.values())
        base.per_pass[slots] = per_pass = weights.constraints / np.maximum(total, 1)
        # A slot that is scored has passed all its required constraints; with none at all, it has full marks.
        base.fixed[slots] = (
            per_pass * (required + (total == 0))
            + np.array([-np.inf, *by_state])[state]
            + np.array(base.bonuses)[style]
            + weights.success * success
        )

    def _mark_stale(self, slots: Collection[int]) -> None:
        for base in self._cached_scores.values():
            base.stale.update(slots)

    def _grow(self) -> None:
        more = max(8, self._size // 8)
        self._columns = {name: np.pad(column, (0, more)) for name, column in self._columns.items()}
        self._vacant = list(reversed(range(self._size, self._size + more)))
        self._size += more
        self._cached_scores.clear()


def _offered(development: bool) -> tuple[str, ...]:
    return STATES if development else STATES[1:]
