"""Turns trials into a confidence, and a budget into the lowest confidence that may replay."""

from collections import defaultdict, deque
from collections.abc import Collection
from itertools import compress
from typing import NamedTuple

import numpy as np

from wellworn.core.policy import ANY_OPERATION
from wellworn.core.prediction.changes import burstiness, changes
from wellworn.core.prediction.confidence import Array, ConfidenceModel
from wellworn.core.prediction.features import LENGTH, PROGRAM, RANK
from wellworn.core.prediction.threshold import ErrorCurve, interval
from wellworn.core.prediction.trial import Trial

_LEAST_AUDIT_RATE, _MOST_AUDIT_RATE = 0.04, 0.5
_REFIT_SHARE = 0.025
_CONFIDENT, _SURE = 0.95, 0.98
_LATEST = 5
"""How many trials make up a recent record."""
_FAILING_CONFIDENCE = 0.6
_Z_95 = 1.96

_AGREED, _WEIGHT, _ELIGIBLE, _AUDIT, _STATED, _COLUMNS = range(LENGTH, LENGTH + 6)


class _Entry(NamedTuple):
    seq: int
    trial: Trial
    first: Array
    """A row for its first prediction, if it had one: the features, and then the columns named above."""
    later: Array
    """A row for each other prediction: the features, and whether it agreed."""


class _Estimate:
    """The confidence models and error curves, as fitted to the trials at one time."""

    def __init__(self, entries: list[_Entry], previous: "_Estimate | None") -> None:
        rows = np.concatenate([np.zeros((0, _COLUMNS)), *(entry.first for entry in entries)])
        later = np.concatenate([np.zeros((0, _AGREED + 1)), *(entry.later for entry in entries)])
        audits, bursts = rows[rows[:, _AUDIT] > 0], burstiness(rows[:, PROGRAM])
        self.least_error = interval(1 - audits[:, _AGREED], audits[:, _WEIGHT], 1.0)[1]
        """What the audits show the error of replays to be, at least."""
        self.least_audit_rate = max(_LEAST_AUDIT_RATE, bursts / 4)

        # Failures during a change say nothing of how good the signals are, before it or after.
        usual, since = np.ones(len(rows), bool), 0
        for change in changes(rows[:, _STATED] * rows[:, _ELIGIBLE], rows[:, _AGREED]):
            usual[change], since = False, max(since, change.stop)
        before = previous.models if previous else (None, None)
        self.models: tuple[ConfidenceModel, ConfidenceModel] = (
            ConfidenceModel(rows[usual, :LENGTH], rows[usual, _AGREED], before[0]),
            ConfidenceModel(later[:, :LENGTH], later[:, _AGREED], before[1]),
        )
        self.changed = since > 0
        rows, confidences = rows[since:], self.models[0].left_out[usual[:since].sum() :]
        self.confirmed = set(rows[rows[:, _AGREED] > 0, PROGRAM].tolist())
        """The programs that have been right since the last change."""
        self.trials = len(rows) if since else len(entries)
        self.calls = rows[:, _WEIGHT].sum() + self.trials - len(rows)

        eligible = rows[:, _ELIGIBLE] > 0
        self._rows, self._confidences = rows[eligible], confidences[eligible]
        self._eligible = list(
            compress([entry.trial for entry in entries if len(entry.first)][since:], eligible)
        )
        self.predicted_tools = {op for trial in self._eligible if trial.agreed for op in trial.effects}
        self._repeats = 1 / (1 - min(bursts, 0.95))
        self._curves: dict[tuple[str, ...], ErrorCurve] = {}

    def curve(self, listed: Collection[str]) -> ErrorCurve:
        """Of the trials that the policy lets replay. The others would dilute the error and inflate the savings."""
        if (key := tuple(listed)) not in self._curves:
            allowed = np.array([trial.is_allowed(listed) for trial in self._eligible], bool)
            rows = self._rows[allowed]
            curve = ErrorCurve(
                self._confidences[allowed], 1 - rows[:, _AGREED], rows[:, _WEIGHT], self._repeats
            )
            self._curves = dict(list(self._curves.items())[-7:]) | {key: curve}
        return self._curves[key]

    def chance(self, features: list[float]) -> float:
        return self.models[features[RANK] > 0].of(features)


def _is_surprise(trial: Trial) -> bool:
    return trial.eligible and not trial.agreed and (trial.audit or trial.confidence >= _CONFIDENT)


class Calibration:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._estimate: _Estimate | None = None
        self._until_refit = 0
        self._latest: dict[float, deque[Trial]] = defaultdict(lambda: deque(maxlen=_LATEST))
        self._latest_audits: deque[Trial] = deque(maxlen=_LATEST)

    def put(self, id: str, seq: int, trial: Trial) -> None:
        first, later = [], []
        if len(trial.features) == LENGTH:
            first = [
                *trial.features,
                trial.agreed,
                trial.weight,
                trial.eligible,
                trial.audit,
                trial.confidence,
            ]
            later = [[*features, agreed] for features, agreed in trial.later]
        self._until_refit = 0 if _is_surprise(trial) or id in self._entries else self._until_refit - 1
        self._entries[id] = _Entry(
            seq, trial, np.reshape(first, (-1, _COLUMNS)), np.reshape(later, (-1, _AGREED + 1))
        )
        self._note(trial)
        if self._estimate and trial.agreed and first:
            self._estimate.confirmed.add(trial.features[PROGRAM])

    def _note(self, trial: Trial) -> None:
        if trial.eligible and len(trial.features) == LENGTH:
            self._latest[trial.features[PROGRAM]].append(trial)
        if trial.audit:
            self._latest_audits.append(trial)

    def remove(self, id: str) -> None:
        if self._entries.pop(id, None):
            self._until_refit = 0

    def _current(self) -> _Estimate:
        if self._estimate is None or self._until_refit <= 0:
            entries = sorted(self._entries.values(), key=lambda entry: entry.seq)
            self._estimate = _Estimate(entries, self._estimate)
            self._until_refit = 1 + int(_REFIT_SHARE * len(entries))
            self._latest.clear()
            self._latest_audits.clear()
            for entry in entries:
                self._note(entry.trial)
        return self._estimate

    def _surprises(self, features: list[float]) -> int:
        return sum(map(_is_surprise, self._latest.get(features[PROGRAM], ())))

    def confidence(self, features: list[float]) -> float:
        """The chance that a prediction is right. It is low while its program keeps failing."""
        chance = self._current().chance(features)
        return min(chance, _FAILING_CONFIDENCE) if self._surprises(features) > 1 else chance

    def threshold(self, max_error: float, listed: Collection[str] = (ANY_OPERATION,)) -> float | None:
        """The lowest confidence that may replay; None if none may. `listed` is the policy's `replayOperations`."""
        return self._current().curve(listed).threshold(max_error)

    def audit_rate(self, max_error: float, features: list[float]) -> float:
        """The share of such replays to audit. After a failure it is high, to tell a change from chance."""
        estimate = self._current()
        if estimate.changed and features[PROGRAM] not in estimate.confirmed:
            return 1.0
        if self._surprises(features) or any(
            not one.agreed and one.confidence >= _SURE for one in self._latest_audits
        ):
            return _MOST_AUDIT_RATE
        return float(self._audit_rates(max_error, np.array(estimate.chance(features))))

    def _audit_rates(self, max_error: float, confidences: Array) -> Array:
        """Audits go where errors are likeliest, and rise while they show the budget to be exceeded."""
        estimate = self._current()
        rates = np.maximum(
            _LEAST_AUDIT_RATE * np.sqrt((1 - confidences) / max_error), estimate.least_audit_rate
        )
        return np.minimum(rates * max(1, estimate.least_error / max_error) ** 2, _MOST_AUDIT_RATE)

    def savings(self, max_error: float, listed: Collection[str] = (ANY_OPERATION,)) -> float:
        """The share of the trials' calls that this budget would save, after its audits."""
        if (least := self.threshold(max_error, listed)) is None:
            return 0.0
        estimate = self._current()
        confidences, calls = estimate.curve(listed).at_least(least)
        return float(calls @ (1 - self._audit_rates(max_error, confidences)) / estimate.calls)

    def unlisted(self, listed: Collection[str]) -> list[str]:
        """The tools that have been predicted rightly, and that only the policy keeps from replay."""
        return [] if ANY_OPERATION in listed else sorted(self._current().predicted_tools.difference(listed))

    def measured_error(self) -> tuple[int, int, float, float, float] | None:
        """The audits, those that failed, and the error that they show, with its 95% interval."""
        if not (audits := [entry.trial for entry in self._entries.values() if entry.trial.audit]):
            return None
        failed, weights = np.array([(not trial.agreed, trial.weight) for trial in audits]).T
        return len(audits), int(failed.sum()), *interval(failed, weights, _Z_95)

    def shortfall(self, max_error: float, listed: Collection[str] = (ANY_OPERATION,)) -> str:
        """Why this budget lets nothing replay."""
        if self.threshold(max_error) is not None and (tools := self.unlisted(listed)):
            return f"This budget would save calls if the policy's replayOperations listed {', '.join(tools[:10])}."
        estimate = self._current()
        count, since = (
            (estimate.trials, " since its answers changed") if estimate.changed else (len(self._entries), "")
        )
        return f"{count} model calls{since} have not yet shown an error within {max_error:.1%}."
