"""Signs, in the order of the trials, that calls are not independent draws: bursts, and changes of the model."""

from collections.abc import Iterator
from math import log

import numpy as np

from wellworn.core.prediction.confidence import Array

_ALARM = 8.0
_CHANGED_ERROR = 0.2
_RECOVERED = 0.1
"""The error after a recovery, as a share of that before it."""
_LEAST_EXPECTED = 0.01
_LEAST_CONFIDENCE = 0.8


def burstiness(programs: Array) -> float:
    """From 0 to 1: how much more often than by chance a call has the answer of the call before it."""
    if len(programs) < 2:
        return 0.0
    chance = ((np.unique(programs, return_counts=True)[1] / len(programs)) ** 2).sum()
    excess = (programs[1:] == programs[:-1]).mean() - chance - 1 / len(programs)
    return max(0.0, float(excess / (1.001 - chance)))


def changes(confidences: Array, agreed: Array) -> list[slice]:
    """Each stretch of trials from far more failures than were expected, until any sudden recovery."""
    expected = np.maximum(1 - confidences, _LEAST_EXPECTED)
    worse = np.where(agreed, log(1 - _CHANGED_ERROR), np.log1p(_CHANGED_ERROR * (1 - expected) / expected))
    if not (found := list(_alarms(worse * (confidences >= _LEAST_CONFIDENCE)))):
        return []
    better = np.where(agreed, np.log((1 - _RECOVERED * expected) / (1.001 - expected)), log(_RECOVERED))
    for recovery in _alarms(better.clip(None, 1) * (confidences > 0)):
        if before := [place for place, change in enumerate(found) if change.stop <= recovery.start]:
            found[before[-1]] = slice(found[before[-1]].start, recovery.start)
    return found


def _alarms(ratios: Array) -> Iterator[slice]:
    """A CUSUM test over log-likelihood ratios."""
    total, start, places = 0.0, 0, np.flatnonzero(ratios)
    for place, ratio in zip(places.tolist(), ratios[places].tolist(), strict=True):
        start = start if total else place
        if (total := max(0.0, total + ratio)) > _ALARM:
            yield slice(start, place + 1)
            total = 0.0
