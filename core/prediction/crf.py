"""A linear-chain conditional random field over hashed features, trained by Adagrad.

CRFsuite can neither learn from one more sentence nor list the best few paths, and both are needed here.
Label 0 is outside any span. A span of role r begins with label 2r + 1 and goes on with 2r + 2.
"""

from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indexes = NDArray[np.intp]

_RATE = 0.12
_PATHS = 12
_LEAST_MARGINAL = 5e-4
_TINY = 1e-30


class Crf:
    def __init__(self, rows: int) -> None:
        """`rows` is the number of feature hashes."""
        self.rows = rows
        # Each table holds the weights, and then the sums of their squared gradients.
        self._emissions = np.zeros((2, rows, 1), np.float32)
        self._transitions = np.zeros((2, 1, 1), np.float32)
        self._allowed = np.ones((1, 1), np.float32)

    def grow(self, roles: int) -> None:
        labels = np.arange(2 * roles + 1)
        more = len(labels) - len(self._allowed)
        self._emissions = np.pad(self._emissions, ((0, 0), (0, 0), (0, more)))
        self._transitions = np.pad(self._transitions, ((0, 0), (0, more), (0, more)))
        opens = (labels % 2 == 1) | (labels == 0)
        self._allowed = (opens | np.isin(labels - labels[:, None], (0, 1))).astype(np.float32)

    def _forward_backward(self, scores: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """By token, sentence and label: forward and backward messages, and the scaled emissions; and transitions."""
        emitted = np.exp(np.maximum(scores - scores.max(axis=2, keepdims=True), -25))
        emitted[0] *= self._allowed[0]
        moves = np.exp(self._transitions[0]) * self._allowed
        forward, backward = np.empty_like(emitted), np.ones_like(emitted)
        for place, here in enumerate(emitted):
            reached = forward[place - 1] @ moves * here if place else here
            total = reached.sum(axis=1, keepdims=True)
            forward[place] = reached / total
            here /= total
        for place in range(len(emitted) - 1, 0, -1):
            backward[place - 1] = (emitted[place] * backward[place]) @ moves.T
        return forward, backward, emitted, moves

    def train(self, features: Indexes, shared: Indexes, labels: Indexes) -> None:
        """One step on sentences of one length: `features[token, sentence]`, and `shared[sentence]` by all tokens."""
        weights = self._emissions[0]
        weights[0] = 0  # Row 0 pads, and stands for a dropped feature.
        scores = weights[features].sum(axis=2) + weights[shared].sum(axis=1)
        forward, backward, emitted, moves = self._forward_backward(scores)
        errors = forward * backward
        width = errors.shape[2]
        errors.reshape(-1, width)[np.arange(labels.size), labels.ravel()] -= 1
        pairs = forward[:-1].reshape(-1, width).T @ (emitted * backward)[1:].reshape(-1, width) * moves
        np.subtract.at(pairs, (labels[:-1], labels[1:]), 1)
        _step(self._transitions, np.arange(width), pairs)

        sources = np.concatenate([errors.reshape(-1, width), errors.sum(axis=0) / 2])
        rows = np.concatenate([features.ravel(), shared.ravel()])
        owners = np.repeat(
            np.arange(len(sources)), [features.shape[2]] * labels.size + [shared.shape[1]] * len(shared)
        )
        # Most tokens are already right, and skipping them saves most of the time.
        wanted = (np.abs(sources).max(axis=1) > 0.01)[owners] & (rows > 0)
        if wanted.any():
            rows, owners = rows[wanted], owners[wanted]
            order = np.argsort(rows)
            distinct, starts = np.unique(rows[order], return_index=True)
            _step(self._emissions, distinct, np.add.reduceat(sources[owners[order]], starts))

    def best_paths(self, features: Indexes, shared: Indexes) -> list[tuple[float, tuple[int, ...]]]:
        """The likeliest labellings of one sentence, each with its probability."""
        weights = self._emissions[0]
        scores = weights[features].sum(axis=1) + weights[shared[shared > 0]].sum(axis=0)
        forward, backward, emitted, moves = self._forward_backward(scores[:, None])
        marginals, ahead = (forward * backward)[:, 0], (emitted * backward)[:, 0]
        options: list[list[int]] = [[] for _ in marginals]
        for place, label in np.argwhere(marginals > _LEAST_MARGINAL).tolist():
            options[place].append(label)
        paths: list[tuple[float, tuple[int, ...]]] = [(marginals.item(0, n), (n,)) for n in options[0]]
        for place in range(1, len(options)):
            if len(paths) > _PATHS:
                paths = nlargest(_PATHS, paths)
            chances = {
                before: [
                    (step * ahead.item(place, label) / (backward.item(place - 1, 0, before) + _TINY), label)
                    for label in options[place]
                    if (step := moves.item(before, label))
                ]
                for before in {path[-1] for _, path in paths}
            }
            paths = [
                (chance * step, (*path, label))
                for chance, path in paths
                for step, label in chances[path[-1]]
                if chance * step > _LEAST_MARGINAL / 5
            ]
        return nlargest(_PATHS, paths)


def _step(table: Floats, rows: Indexes, gradient: Floats) -> None:
    squares = table[1, rows] + gradient**2
    table[1, rows] = squares
    table[0, rows] -= _RATE * gradient / np.sqrt(squares + 0.02)
