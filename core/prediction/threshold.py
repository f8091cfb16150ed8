"""The lowest confidence at which a conservative bound on disagreement stays within a budget."""

import numpy as np

from wellworn.core.prediction.confidence import Array

_DEVIATIONS = 1.0
_UNSEEN_ERRORS = 1.0
_NEIGHBOURS = 100
_WORST_MULTIPLE = 8
_LEAST_CONFIDENCE = 0.7


class ErrorCurve:
    """For each confidence among some trials, a bound on the error of all calls that are at least as confident."""

    def __init__(self, confidences: Array, failed: Array, weights: Array, repeats: float) -> None:
        """`repeats` is how often a mistake would be replayed before an audit found it."""
        order = np.argsort(-confidences, kind="stable")
        self._confidences, failed, weights = confidences[order], failed[order], weights[order]
        self._calls = np.cumsum(weights)
        # Trials of like confidence share their weights. Otherwise one failed audit would count as twenty.
        places = np.arange(len(order))
        starts, ends = (places - _NEIGHBOURS).clip(0), (places + _NEIGHBOURS + 1).clip(0, len(order))
        sums = np.concatenate([[0], self._calls])
        shared = (sums[ends] - sums[starts]) / (ends - starts)
        costs = np.maximum(shared, repeats)
        unseen = _UNSEEN_ERRORS * np.cumsum(costs) / (places + 1)
        variance = np.cumsum(failed * costs**2) + unseen**2
        self._bounds = (np.cumsum(failed * costs) + unseen + _DEVIATIONS * np.sqrt(variance)) / np.cumsum(
            shared
        )

    def threshold(self, max_error: float) -> float | None:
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

    def calls_from(self, confidence: float) -> float:
        """How many calls the trials at or above this confidence stand for."""
        count = int((self._confidences >= confidence).sum())
        return float(self._calls[count - 1]) if count else 0.0
