"""The chance that a prediction is right: a logistic regression over its signals, and its program's own record."""

import numpy as np
from numpy.typing import NDArray

from wellworn.core.prediction.features import PROGRAM, SIGNALS, Signals

Array = NDArray[np.float64]

_PRIOR = {"share": 0.35, "vote": 2.0, "rival_vote": -2.0, "variance": -1.0, "examples": 0.3, "worded": 0.3}
"""The weights before any trial. A few dozen trials outweigh them."""
_PRIOR_WEIGHTS = np.array([-2.0, *(_PRIOR.get(name, 0.0) for name in Signals._fields), 0, 0, 0, 0])
_RIDGE = np.array([0.2] + [1.0] * (len(_PRIOR_WEIGHTS) - 1))
_INTERACTING = [SIGNALS + Signals._fields.index(name) for name in ("share", "vote", "reading")]
_PROGRAM_RIDGE = 3.0
_MOST_STEPS = 25


def _inputs(features: Array) -> Array:
    """An answer is right only if both its program and its reading of the text are, so their signals interact."""
    share, vote, reading = features[:, _INTERACTING].T
    products = [share * reading / 6, share * vote, reading * vote, np.minimum(share, reading)]
    return np.column_stack([np.ones(len(features)), features[:, SIGNALS:], *products])


def _chance(logits: Array) -> Array:
    chances: Array = 1 / (1 + np.exp(-logits.clip(-12, 12)))
    return chances


class ConfidenceModel:
    _weights: Array

    def __init__(self, features: Array, agreed: Array, previous: "ConfidenceModel | None" = None) -> None:
        inputs = _inputs(features)
        self._weights, hessian = _fitted(inputs, agreed, previous._weights if previous else _PRIOR_WEIGHTS)
        logits = inputs @ self._weights
        chances = _chance(logits)
        errors, variances = agreed - chances, chances * (1 - chances)
        leverages = (inputs @ np.linalg.inv(hessian) * inputs).sum(axis=1)
        logits -= errors * leverages / (1 - leverages * variances)

        programs, places = np.unique(features[:, PROGRAM], return_inverse=True)
        surplus, spread = np.bincount(places, errors), np.bincount(places, variances) + _PROGRAM_RIDGE
        self._offsets = dict(zip(programs.tolist(), (surplus / spread).tolist(), strict=True))
        self.left_out = _chance(logits + (surplus[places] - errors) / (spread[places] - variances))
        """The confidence that each row would have had from the other rows alone, to first order."""

    def of(self, features: list[float]) -> float:
        logit = _inputs(np.array([features]))[0] @ self._weights
        return float(_chance(logit + self._offsets.get(features[PROGRAM], 0.0)))


def _fitted(inputs: Array, agreed: Array, weights: Array) -> tuple[Array, Array]:
    """By Newton's method, since `left_out` needs the Hessian, and a warm start then takes two or three steps."""
    for _ in range(_MOST_STEPS):
        chances = _chance(inputs @ weights)
        gradient = inputs.T @ (agreed - chances) - _RIDGE * (weights - _PRIOR_WEIGHTS)
        hessian = inputs.T * (chances * (1 - chances)) @ inputs + np.diag(_RIDGE)
        step = np.linalg.solve(hessian, gradient)
        weights = weights + step / max(1.0, np.abs(inputs @ step).max(initial=0) / 3)
        if step @ gradient < 0.05:
            break
    return weights, hessian
