"""Turns trials into a confidence, and a budget into the lowest confidence that may replay."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from wellworn.core.prediction.confidence import Array, ConfidenceModel
from wellworn.core.prediction.features import LENGTH, PROGRAM
from wellworn.core.prediction.threshold import ErrorCurve
from wellworn.core.prediction.trial import Trial

_AUDIT_RATE = 0.05
_SUSPECT_AUDIT_RATE = 0.6
_REFIT_SHARE = 0.025
_CONFIDENT = 0.9
_LATEST = 6
_ALARM = 6.0
_CHANGED_ERROR = 0.2
_Z_95 = 1.96

_AGREED, _WEIGHT, _ELIGIBLE, _AUDIT, _FIRST = range(LENGTH, LENGTH + 5)


class _Entry(NamedTuple):
    seq: int
    trial: Trial
    rows: Array
    """One for each of its predictions: the features, and then the columns named above."""


def _burstiness(programs: Array) -> float:
    """From 0 to 1: how much more often than by chance a call has the answer of the call before it."""
    if len(programs) < 2:
        return 0.0
    chance = ((np.unique(programs, return_counts=True)[1] / len(programs)) ** 2).sum()
    return max(0.0, float(((programs[1:] == programs[:-1]).mean() - chance) / (1.001 - chance)))


def _last_change(failed: Array, expected: Array) -> int:
    """Where a CUSUM test last found far more failures than were expected; 0 if it never did."""
    changed = expected + (1 - expected) * _CHANGED_ERROR
    sums = np.cumsum(np.where(failed, np.log(changed / expected), np.log(1 - _CHANGED_ERROR)))
    alarms = np.flatnonzero((sums - np.minimum.accumulate(sums.clip(None, 0)) > _ALARM) & (failed > 0))
    return int(alarms[-1]) + 1 if len(alarms) else 0


class _Estimate:
    """All that follows from the trials at one time."""

    def __init__(self, entries: list[_Entry], previous: "_Estimate | None") -> None:
        rows = np.concatenate([np.zeros((0, _FIRST + 1)), *(entry.rows for entry in entries)])
        self.model: ConfidenceModel = ConfidenceModel(
            rows[:, :LENGTH], rows[:, _AGREED], previous.model if previous else None
        )
        firsts = rows[:, _FIRST] > 0
        burstiness = _burstiness(rows[firsts, PROGRAM])
        self.audit_rate = _AUDIT_RATE
        eligible = rows[:, _ELIGIBLE] > 0
        confidences, failed = self.model.left_out[eligible], 1 - rows[eligible, _AGREED]
        self.eligible = len(failed)
        repeats = 1 / (1 - burstiness * (1 - self.audit_rate))
        self.curve = ErrorCurve(confidences, failed, rows[eligible, _WEIGHT], repeats)
        self.calls = sum(entry.trial.weight for entry in entries)
        self.thresholds: dict[float, float | None] = {}


class Calibration:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._estimate: _Estimate | None = None
        self._until_refit = 0

    def put(self, id: str, seq: int, trial: Trial) -> None:
        scored = [(trial.features, trial.agreed), *trial.later]
        rows = [
            [*features, agreed, trial.weight, trial.eligible and not place, trial.audit, not place]
            for place, (features, agreed) in enumerate(scored)
            if len(features) == LENGTH
        ]
        surprise = not trial.agreed and (trial.audit or trial.confidence >= _CONFIDENT)
        self._until_refit = 0 if surprise or id in self._entries else self._until_refit - 1
        self._entries[id] = _Entry(seq, trial, np.array(rows, float).reshape(-1, _FIRST + 1))

    def remove(self, id: str) -> None:
        if self._entries.pop(id, None):
            self._estimate = None

    def _current(self) -> _Estimate:
        if self._estimate is None or self._until_refit <= 0:
            entries = sorted(self._entries.values(), key=lambda entry: entry.seq)
            self._estimate = _Estimate(entries, self._estimate)
            self._until_refit = 1 + int(_REFIT_SHARE * len(entries))
        return self._estimate

    def confidence(self, features: list[float]) -> float:
        return self._current().model.of(features)

    def threshold(self, max_error: float) -> float | None:
        return self._current().curve.threshold(max_error)

    def audit_rate(self, max_error: float) -> float:
        return self._current().audit_rate

    def savings(self, max_error: float) -> float:
        """The share of the trials' calls that this budget would save, after its audits."""
        if (least := self.threshold(max_error)) is None:
            return 0.0
        estimate = self._current()
        return (1 - estimate.audit_rate) * estimate.curve.calls_from(least) / estimate.calls

    def measured_error(self) -> tuple[int, int, float, float, float] | None:
        """The audits, those that failed, and the weighted error with its 95% Wilson interval."""
        if not (audits := [entry.trial for entry in self._entries.values() if entry.trial.audit]):
            return None
        calls = sum(trial.weight for trial in audits)
        rate = sum(trial.weight for trial in audits if not trial.agreed) / calls
        pull = _Z_95**2 * sum(trial.weight**2 for trial in audits) / calls**2
        middle, margin = (
            (rate + pull / 2) / (1 + pull),
            sqrt(pull * (rate * (1 - rate) + pull / 4)) / (1 + pull),
        )
        failed = sum(not trial.agreed for trial in audits)
        return len(audits), failed, rate, max(0.0, middle - margin), min(1.0, middle + margin)

    def shortfall(self, max_error: float) -> str:
        return f"{len(self._entries)} model calls have not yet shown an error within {max_error:.1%}."
