"""The examples nearest to a request, and how much each one's answer counts.

The counts are those of kernel ridge regression among them. Unlike a plain vote, it lets near-duplicates count
once; unlike a trained classifier, it knows a new answer from its first example and forgets one at once.
"""

from collections import defaultdict

import numpy as np

from wellworn.core.lazy import lazy
from wellworn.core.prediction.crf import Floats, Indexes
from wellworn.core.prediction.evidence import Evidence
from wellworn.core.prediction.model import Model

_NEIGHBOURS = 56
_RIDGE = 0.15
SAME_REQUEST = 0.02
"""The distance below which two requests are practically the same."""


class Votes:
    """For the request in row 0 of the model's space. All arrays go by neighbour, nearest first."""

    def __init__(self, model: Model, skipped: list[int]) -> None:
        self.rows = model.drift.nearest(model.distances(0), _NEIGHBOURS, skipped)
        rows = np.concatenate([[0], self.rows])
        distances, parts = model.space.distances(rows, rows)
        self.distances: Floats = distances[0, 1:]
        self.text_parts: Floats = parts[:, 0, 1:]
        self.between: Floats = distances[1:, 1:]
        self.evidence = [model.rows[row].evidence for row in self.rows.tolist()]
        self.answers = [model.rows[row].stored.example.answer for row in self.rows.tolist()]
        self.labels = model.drift.labels[self.rows]
        self._inverse = np.linalg.inv(np.exp(-self.between.astype(float)) + _RIDGE * np.eye(len(self.rows)))
        kernel = np.exp(-self.distances.astype(float))
        self.shares = self._inverse @ kernel
        self.variance = float(1 - kernel @ self.shares)
        """How little the neighbours say about the request, from 0 to 1."""
        self.by_program: dict[Evidence, float] = defaultdict(float)
        self.by_family: dict[str, float] = defaultdict(float)
        self.by_tools: dict[str, float] = defaultdict(float)
        for evidence, share in zip(self.evidence, self.shares.tolist(), strict=True):
            self.by_program[evidence] += share
            self.by_family[evidence.family] += share
            self.by_tools[evidence.tools] += share

    @lazy
    def label_indexes(self) -> Indexes:
        """Each neighbour's program, numbered from 0."""
        numbers: dict[int, int] = {}
        return np.array([numbers.setdefault(label, len(numbers)) for label in self.labels.tolist()])

    @lazy
    def closeness(self) -> Floats:
        """A vote by distance alone, in which the very nearest count most. It sums to 1."""
        weights = np.exp(-6 * (self.distances - self.distances[0]))
        shares: Floats = weights / weights.sum()
        return shares

    @lazy
    def equal(self) -> int:
        """How many neighbours are practically the same request."""
        return int(np.count_nonzero(self.distances < SAME_REQUEST))

    @lazy
    def left_out(self) -> Floats:
        """The vote that each neighbour's own program would get from the others."""
        own = (self._inverse * (self.labels[:, None] == self.labels)).sum(axis=1)
        votes: Floats = 1 - own / np.diag(self._inverse)
        return votes
