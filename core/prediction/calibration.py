"""Turns trials into a confidence, and a budget into the lowest confidence that may replay."""

from math import sqrt

from wellworn.core.prediction.trial import Trial

_AUDIT_RATE = 0.1


class Calibration:
    def __init__(self) -> None:
        self._trials: dict[str, Trial] = {}

    def put(self, id: str, seq: int, trial: Trial) -> None:
        self._trials[id] = trial

    def remove(self, id: str) -> None:
        self._trials.pop(id, None)

    def confidence(self, features: list[float]) -> float:
        return features[1] / (1 + features[0])

    def threshold(self, max_error: float) -> float | None:
        lowest, failed = None, 0
        eligible = sorted((t for t in self._trials.values() if t.eligible), key=lambda t: -t.confidence)
        for count, trial in enumerate(eligible, 1):
            failed += not trial.agreed
            if failed + 1 + sqrt(failed + 1) <= max_error * count:
                lowest = trial.confidence
        return lowest

    def audit_rate(self, max_error: float) -> float:
        return _AUDIT_RATE

    def savings(self, max_error: float) -> float:
        if (least := self.threshold(max_error)) is None:
            return 0.0
        trials = self._trials.values()
        above = sum(t.weight for t in trials if t.eligible and t.confidence >= least)
        return (1 - _AUDIT_RATE) * above / sum(t.weight for t in trials)

    def measured_error(self) -> tuple[int, int, float, float, float] | None:
        if not (audits := [trial for trial in self._trials.values() if trial.audit]):
            return None
        rate = sum(t.weight for t in audits if not t.agreed) / sum(t.weight for t in audits)
        margin = 1 / sqrt(len(audits))
        return (
            len(audits),
            sum(not t.agreed for t in audits),
            rate,
            max(0, rate - margin),
            min(1, rate + margin),
        )

    def shortfall(self, max_error: float) -> str:
        return f"{len(self._trials)} model calls have not yet shown an error within {max_error:.1%}."
