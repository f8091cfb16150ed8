"""Requests as points, and the distances between them.

A distance is a weighted sum of parts, each from 0 to about 1: the embeddings, the words of the text, the words
of the background, and then one part for each column of fields. A number has two columns, for being equal and
for being near.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import asinh
from typing import NamedTuple
from zlib import crc32

import numkong
import numpy as np
from numpy.typing import NDArray

from wellworn.core.prediction.crf import Floats, Indexes
from wellworn.core.prediction.fields import LAST_STEP, Fields

EMBEDDING, WORDS, BACKGROUND, FIELDS = range(4)
_MOST_COLUMNS = 96
_ABSENT = -2.0
_QUANTILES = np.linspace(0, 1, 33)

Bytes = NDArray[np.int8]


class Point(NamedTuple):
    vectors: tuple[Bytes | None, Bytes | None, Bytes | None]
    fields: Fields


class _Vectors:
    """One int8 vector a row. A row without one has a norm of 0."""

    def __init__(self) -> None:
        self.rows: Bytes = np.zeros((0, 0), np.int8)
        self.norms = np.zeros(0, np.float32)

    def put(self, row: int, vector: Bytes | None, capacity: int) -> None:
        if vector is not None and len(vector) != self.rows.shape[1]:
            # The embedding model has changed, and vectors of two models are never compared.
            self.rows, self.norms = np.zeros((0, len(vector)), np.int8), np.zeros(0, np.float32)
        if more := capacity - len(self.norms):
            self.rows, self.norms = np.pad(self.rows, ((0, more), (0, 0))), np.pad(self.norms, (0, more))
        self.rows[row] = 0 if vector is None else vector
        self.norms[row] = 0 if vector is None else np.linalg.norm(vector)

    def distances(self, first: Indexes, second: Indexes | slice) -> Floats:
        """One less the cosine, and 0 between two that are absent."""
        left, right = self.norms[first], self.norms[second]
        if not left.any():
            return np.tile((right > 0).astype(np.float32), (len(left), 1))
        dots = np.asarray(numkong.cdist(self.rows[first], self.rows[second], metric="dot"), np.float32)
        found: Floats = 1 - dots / np.maximum(left[:, None] * right, 1)
        return found if left.all() else found * (left[:, None] + right > 0)


class Space:
    """Row 0 is kept for the request being predicted."""

    def __init__(self, sample: Sequence[Fields] = ()) -> None:
        self.size = 1
        self.columns: dict[tuple[str, bool], int] = {}
        """By path, and whether it measures nearness."""
        self.weights = np.array([1.2, 0.8, 0.5], np.float32)
        self._vectors = _Vectors(), _Vectors(), _Vectors()
        self._values = np.zeros((0, 16), np.float32)
        numbers = defaultdict(list)
        for fields in sample:
            for path, value in fields.items():
                if type(value) is float:
                    numbers[path].append(value)
        self._grids = {path: np.quantile(values, _QUANTILES) for path, values in numbers.items()}
        # A field that has one value in every example tells none apart, so it comes last.
        values = Counter(item for fields in sample for item in fields.items())
        constant = {path for (path, _), count in values.items() if count == len(sample)}
        common = Counter(path for fields in sample for path in fields).most_common()
        for path, _ in sorted(common, key=lambda each: each[0] in constant)[:_MOST_COLUMNS]:
            self._add_columns(path, path in numbers)

    def _add_columns(self, path: str, numeric: bool) -> None:
        for column in dict.fromkeys([(path, False), (path, numeric)]):
            if column not in self.columns and len(self.columns) < _MOST_COLUMNS:
                self.columns[column] = len(self.columns)
                self._values = np.pad(self._values, ((0, 1), (0, 0)), constant_values=_ABSENT)
                self.weights = np.append(self.weights, np.float32(4 if path == LAST_STEP else 0.5))

    def _coordinate(self, path: str, near: bool, value: str | float | None) -> float:
        if value is None or (near and type(value) is not float):
            return _ABSENT
        if not near:
            return crc32(str(value).encode()) >> 9  # Float32 holds it exactly.
        grid = self._grids.get(path)
        return asinh(float(value)) / 8 if grid is None else float(np.interp(float(value), grid, _QUANTILES))

    def put(self, row: int, point: Point) -> None:
        if row == self._values.shape[1]:
            self._values = np.pad(self._values, ((0, 0), (0, row // 2)), constant_values=_ABSENT)
        self.size = max(self.size, row + 1)
        for path, value in point.fields.items() if row else ():
            self._add_columns(path, type(value) is float)
        for index, (vectors, vector) in enumerate(zip(self._vectors, point.vectors, strict=True)):
            strange = (
                not row and index == EMBEDDING and vector is not None and len(vector) != vectors.rows.shape[1]
            )
            vectors.put(row, None if strange else vector, self._values.shape[1])
        self._values[:, row] = [
            self._coordinate(path, near, point.fields.get(path)) for path, near in self.columns
        ]

    def text_parts(self, first: Indexes, second: Indexes | slice) -> Floats:
        """Where an embedding is missing, the words stand in for it."""
        parts = np.stack([vectors.distances(first, second) for vectors in self._vectors])
        norms = self._vectors[EMBEDDING].norms
        if not (norms[first].all() and norms[second].all()):
            parts[EMBEDDING] = np.where(
                norms[first][:, None] * norms[second], parts[EMBEDDING], 0.8 * parts[WORDS]
            )
        return parts

    def field_parts(self, first: Indexes, second: Indexes | slice, columns: Indexes | slice) -> Floats:
        values = self._values[columns]
        gaps: Floats = np.abs(values[:, first, None] - values[:, None, second])
        return np.minimum(gaps, 1, out=gaps)

    def distances(self, first: Indexes, second: Indexes | slice) -> tuple[Floats, Floats]:
        """The whole distances, and their text parts."""
        parts = self.text_parts(first, second)
        whole = self.weights[:FIELDS] @ parts.reshape(FIELDS, -1)
        if len(used := np.flatnonzero(self.weights[FIELDS:])):
            whole += self.weights[FIELDS + used] @ self.field_parts(first, second, used).reshape(
                len(used), -1
            )
        return whole.reshape(parts.shape[1:]), parts
