"""The lowest confidence at which a conservative bound on disagreement stays within a budget."""

from math import sqrt

import numpy as np

from wellworn.core.prediction.confidence import Array

_DEVIATIONS = 1.3
_UNSEEN_FAILURES = 2.0
_LEAST_RISK = 0.002
_WORST_MULTIPLE = 8
_LEAST_CONFIDENCE = 0.7


class ErrorCurve:
    """For each confidence among some trials, a bound on the error of all calls that are at least as confident."""

    def __init__(self, confidences: Array, failed: Array, weights: Array, repeats: float) -> None:
        """`repeats` is how often a mistake would be replayed before an audit found it."""
        order = np.argsort(-confidences, kind="stable")
        self._confidences, failed, weights = confidences[order], failed[order], weights[order]
        self._weights = weights
        self._thresholds: dict[float, float | None] = {}
        calls, costs = np.cumsum(weights), np.maximum(weights, repeats)
        # Few audits fail, so their weighted count is too noisy to steer by. Instead the failures that the
        # confidences predict for all calls are scaled by how far they fell short among the trials.
        risks, failures = 1 - self._confidences + _LEAST_RISK, np.cumsum(failed)
        scale = (failures + _UNSEEN_FAILURES + _DEVIATIONS * np.sqrt(failures)) / np.cumsum(risks)
        # The weighted count still holds where it is clearly higher.
        counted = np.cumsum(failed * weights) - np.sqrt(np.cumsum(failed * weights**2))
        self._bounds = np.maximum(scale * np.cumsum(risks * costs), counted) / calls

    def threshold(self, max_error: float) -> float | None:
        if max_error not in self._thresholds:
            self._thresholds = dict(list(self._thresholds.items())[-15:]) | {
                max_error: self._lowest(max_error)
            }
        return self._thresholds[max_error]

    def _lowest(self, max_error: float) -> float | None:
        # No single replay may be much worse than the budget, in case the traffic shifts toward such calls.
        floor = max(_LEAST_CONFIDENCE, 1 - _WORST_MULTIPLE * max_error)
        last_of_equals = np.diff(self._confidences, append=-1) < 0
        within = np.flatnonzero((self._bounds <= max_error) & (self._confidences >= floor) & last_of_equals)
        if not len(within):
            return None
        lowest = float(self._confidences[within[-1]])
        # Where no trial was less confident, the next call may be a little less so.
        all_pass = within[-1] == len(self._bounds) - 1
        return min(lowest, max(floor, 1 - max_error)) if all_pass else lowest

    def at_least(self, confidence: float) -> tuple[Array, Array]:
        """The confidences from this one up, and how many calls each of those trials stands for."""
        count = (self._confidences >= confidence).sum()
        return self._confidences[:count], self._weights[:count]


def interval(failed: Array, weights: Array, deviations: float) -> tuple[float, float, float]:
    """The weighted share of failures, and the ends of its Wilson interval."""
    if not len(weights):
        return 0.0, 0.0, 1.0
    rate = float(failed @ weights / weights.sum())
    pull = float(deviations**2 * (weights @ weights) / weights.sum() ** 2)
    middle, margin = rate + pull / 2, sqrt(pull * (rate * (1 - rate) + pull / 4))
    return rate, max(0.0, (middle - margin) / (1 + pull)), min(1.0, (middle + margin) / (1 + pull))
