"""Retires old examples where the model has changed its mind.

An example is a surprise if it lies amid older examples that all had another answer. Three surprises with one
answer retire the older examples around them. A new example that agrees with retired ones brings them back.
"""

from collections.abc import Sequence

import numpy as np

from wellworn.core.prediction.crf import Floats, Indexes
from wellworn.core.prediction.space import Space

_AMID = 8
_SURPRISES = 3
_ROW = np.dtype(
    [("label", np.intp), ("seq", np.int64), ("live", bool), ("retired", bool), ("against", np.intp)],
    align=True,
)
_NO_LABEL = -1


class Drift:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._rows = np.zeros(16, _ROW)
        self._newest = 0

    @property
    def labels(self) -> Indexes:
        """The number of each row's program."""
        return self._rows["label"]

    def is_live(self, row: int) -> bool:
        return bool(self._rows["live"][row])

    def _grow(self, size: int) -> None:
        if size > len(self._rows):
            self._rows = np.concatenate([self._rows, np.zeros(size, _ROW)])

    def any_live(self, skipped: Sequence[int]) -> bool:
        live = self._rows["live"]
        return bool(np.count_nonzero(live) > np.count_nonzero(live[list(skipped)]))

    def nearest(self, distances: Floats, count: int, skipped: Sequence[int] = ()) -> Indexes:
        """The nearest rows that are not retired or skipped, the newest first among equals."""
        self._grow(len(distances))
        rows = np.flatnonzero(self._rows["live"][: len(distances)])
        rows = np.setdiff1d(rows, skipped, assume_unique=True) if skipped else rows
        keys = distances[rows].round(4) + (self._newest - self._rows["seq"][rows]) / (self._newest * 2e4 + 1)
        best = np.argpartition(keys, count)[:count] if len(rows) > count else np.arange(len(rows))
        return rows[best[np.argsort(keys[best])]]

    def remove(self, row: int) -> None:
        self._rows[row] = _NO_LABEL, 0, False, False, _NO_LABEL

    def add(self, row: int, seq: int, label: int, distances: Floats, near: Indexes) -> None:
        self._newest = max(self._newest, seq)
        self._rows[row] = label, seq, True, False, _NO_LABEL
        rows = self._rows[: len(distances)]
        if rows["retired"].any() and len(near):
            self._revive(label, distances, near)
        if (old := self._contradicted(label, seq, distances, near)) is None:
            return
        rows["against"][row] = old
        alike = np.flatnonzero(rows["live"] & (rows["label"] == label) & (rows["against"] == old))
        if len(alike) < _SURPRISES:
            return
        alike = alike[np.argsort(distances[alike], kind="stable")[:_SURPRISES]]
        within = rows["live"] & (rows["label"] == old) & (distances <= distances[alike].max() + 1e-3)
        if within.any() and rows["seq"][within].max() < rows["seq"][alike].min():
            rows["live"][within], rows["retired"][within] = False, True

    def _revive(self, label: int, distances: Floats, near: Indexes) -> None:
        rows = self._rows[: len(distances)]
        own = rows["retired"] & (rows["label"] == label)
        if own.any() and distances[own].min() <= distances[near[0]] + 1e-3:
            back = own & (distances <= distances[near[-1]] + 1e-3)
            rows["live"][back], rows["retired"][back] = True, False

    def _contradicted(self, label: int, seq: int, distances: Floats, near: Indexes) -> int | None:
        """The program that the nearest examples had, if they are as near as they are to each other."""
        rows = self._rows[near]
        others = near[rows["label"] != label][:_AMID]
        if len(others) < 2 or distances[others[0]] > distances[near[0]] + 1e-3:
            return None
        theirs = self._rows[others]
        old = int(theirs["label"][0])
        if (theirs["label"] != old).sum() > len(others) // _AMID:
            return None
        own = rows["seq"][rows["label"] == label]
        if min(own.min(initial=seq), seq) < theirs["seq"][theirs["label"] == old].max():
            return None
        between = self._space.distances(others, others)[0] + np.diag(np.full(len(others), np.inf))
        return old if distances[others[0]] <= 1.3 * np.median(between.min(axis=1)) + 0.05 else None
