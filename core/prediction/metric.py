"""Learns which parts of a request bear on its answer, by neighbourhood components analysis."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from wellworn.core.prediction.crf import Floats, Indexes
from wellworn.core.prediction.space import BACKGROUND, EMBEDDING, FIELDS, WORDS, Space

_QUERIES = 160
_REFERENCES = 900
_MOST_CELLS = 2_000_000
_TEXT_WEIGHT = 2.0
_SHARPNESS = 6.0
"""The analysis picks one neighbour, so it needs sharper weights than a vote among many."""


def _sample(labels: Indexes, count: int, random: np.random.Generator) -> Indexes:
    """Places in `labels`, with rare labels and recent examples favoured."""
    sizes = Counter(labels.tolist())
    chances = np.array(
        [sizes[label] ** -0.5 * (1 if sizes[label] > 1 else 0.05) for label in labels.tolist()]
    )
    chances *= np.linspace(0.3, 1, len(labels))
    return random.choice(len(labels), min(count, len(labels)), replace=False, p=chances / chances.sum())


def learned_weights(space: Space, labels: Indexes) -> Floats:
    """`labels` are those of rows 1 and on, oldest first."""
    from scipy.optimize import minimize  # type: ignore[import-untyped]  # It takes 0.4 s to import.

    random = np.random.default_rng(0)
    most = min(_REFERENCES, _MOST_CELLS // _QUERIES // len(space.weights))
    references = _sample(labels, max(most, _QUERIES), random)
    queries = references[:_QUERIES]
    parts = np.concatenate(
        [
            space.text_parts(queries + 1, references + 1),
            space.field_parts(queries + 1, references + 1, slice(None)),
        ]
    )
    others = queries[:, None] != references
    same = (labels[queries][:, None] == labels[references]) & others
    # Without evidence, a field matters as much as its values recur, and one that never does is noise.
    recurring = ((parts[FIELDS:] == 0) & others).sum(axis=(1, 2)) / others.sum()
    near = np.array([near for _, near in space.columns], bool)
    prior = space.weights * _SHARPNESS
    prior[FIELDS:] *= np.where(near, 0.1, np.clip(recurring * 4, 0.02, 0.5))
    varying = np.flatnonzero(parts.max(axis=(1, 2)) > 0.001)
    tested = same.any(axis=1)
    weights = prior.astype(float)
    if len(varying) and tested.any():
        parts, same, others = parts[varying][:, tested], same[tested], others[tested]
        flat, start = parts.reshape(len(varying), -1), weights[varying]
        spread = np.where(varying < FIELDS, 6.0, 4.0)
        spread[np.isin(varying, FIELDS + np.flatnonzero(near))] = 12.0

        def loss(scaled: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            distances = ((scaled * spread).astype(np.float32) @ flat).reshape(
                same.shape
            ) + ~others * np.float32(1e4)
            shares = np.exp(np.maximum(distances.min(axis=1, keepdims=True) - distances, -40))
            shares /= shares.sum(axis=1, keepdims=True)
            right = (shares * same).sum(axis=1, keepdims=True)
            pull = shares * (same - right) / (right + 0.01)
            away = scaled - start / spread
            sparse = 0.3 * (varying >= FIELDS)
            value = -np.log(right + 0.01).sum() + away @ away / 2 + sparse @ scaled
            return float(value), flat @ pull.ravel() * spread + away + sparse

        bounds = [(0, None)] * len(varying)
        options = {"maxfun": 25, "ftol": 1e-3}
        weights[varying] = spread * minimize(loss, start / spread, jac=True, bounds=bounds, options=options).x
    # A field that recurs keeps a little weight, so that an example that is equal in it is the nearer.
    weights[FIELDS:] = np.maximum(weights[FIELDS:], np.where(near | (recurring < 0.05), 0, 0.1))
    weights /= _SHARPNESS
    text = weights[EMBEDDING] + weights[WORDS] + 1e-6
    share = np.clip(weights[EMBEDDING] / text, 0.15, 0.7)
    weights[:BACKGROUND] = np.clip(text, _TEXT_WEIGHT / 4, _TEXT_WEIGHT) * np.array([share, 1 - share])
    weights[BACKGROUND] = min(weights[BACKGROUND], _TEXT_WEIGHT)
    return weights.astype(np.float32)
