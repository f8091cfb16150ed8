"""Embeddings as the graph stores them, and the search for the nearest."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from blake3 import blake3
from numpy.typing import ArrayLike, NDArray

from wellworn.core.native import Index, MetricKind, search

SCANNED = 1_024


def pack(vector: ArrayLike) -> bytes:
    """One signed byte a dimension. Cosine ignores length, so the largest is stretched to 127."""
    values = np.asarray(vector, dtype=np.float32)
    return bytes(np.rint(values * (127 / (np.abs(values).max() or 1))).astype(np.int8))


class VectorIndex:
    """Packed vectors of one model, searched by cosine. Use it from one thread at a time.

    The first `SCANNED` distinct vectors are scanned, and the rest go into an approximate index (HNSW).
    So a small index costs only its vectors, and no `put` ever pays for a rebuild. Equal vectors are held
    once, since repeated work would otherwise crowd every other neighbour out of the HNSW graph.
    """

    def __init__(self) -> None:
        self._keys: dict[str, int] = {}
        self._ids: dict[int, dict[str, None]] = {}
        self._scanned: dict[int, bytes] = {}
        self._matrix: tuple[list[int], NDArray[np.int8]] | None = None
        self._approximate: Index | None = None
        self._dimensions = 0

    def __len__(self) -> int:
        return len(self._keys)

    def put(self, id: str, packed: bytes) -> None:
        self.put_many([(id, packed)])

    def put_many(self, items: Iterable[tuple[str, bytes]]) -> None:
        """Add or replace vectors. Many thousands take seconds, so load those off the event loop."""
        vectors = dict(items)
        for packed in vectors.values():
            self._dimensions = self._dimensions or len(packed)
            self._check(packed)
        for id in vectors:
            self.remove(id)
        overflow: dict[int, bytes] = {}
        for id, packed in vectors.items():
            key = self._keys[id] = int.from_bytes(blake3(packed).digest(8)) >> 1
            if key not in self._ids and len(self._scanned) < SCANNED:
                self._scanned[key] = packed
                self._matrix = None
            elif key not in self._ids:
                overflow[key] = packed
            self._ids.setdefault(key, {})[id] = None
        if overflow:
            if self._approximate is None:
                self._approximate = Index(
                    ndim=self._dimensions, metric=MetricKind.Cos, dtype="i8", expansion_search=256
                )
            keys = np.array(list(overflow), dtype=np.uint64)
            self._approximate.add(keys, self._rows(overflow.values()), threads=1)

    def remove(self, id: str) -> None:
        if (key := self._keys.pop(id, None)) is None:
            return
        del self._ids[key][id]
        if self._ids[key]:
            return
        del self._ids[key]
        if self._scanned.pop(key, None) is not None:
            self._matrix = None
        elif self._approximate is not None:
            self._approximate.remove(key)

    def nearest(self, packed: bytes, k: int) -> list[tuple[str, float]]:
        """Up to `k` ids with their cosines, best first. Of equal vectors, the last put comes first."""
        if not self._keys or k < 1:
            return []
        self._check(packed)
        query = np.frombuffer(packed, dtype=np.int8)
        found = sorted(self._scan(query, k) + self._walk(query, k))
        ranked = ((id, 1 - distance) for distance, key in found for id in reversed(self._ids[key]))
        return list(islice(ranked, k))

    def _scan(self, query: NDArray[np.int8], k: int) -> list[tuple[float, int]]:
        if not self._scanned:
            return []
        if self._matrix is None:
            self._matrix = list(self._scanned), self._rows(self._scanned.values())
        keys, rows = self._matrix
        matches = search(rows, query, min(k, len(keys)), MetricKind.Cos, exact=True, threads=1)
        return list(zip(matches.distances.tolist(), (keys[row] for row in matches.keys), strict=True))

    def _walk(self, query: NDArray[np.int8], k: int) -> list[tuple[float, int]]:
        if not self._approximate:
            return []
        matches = self._approximate.search(query, k, threads=1)
        return list(zip(matches.distances.tolist(), matches.keys.tolist(), strict=True))

    def _rows(self, vectors: Iterable[bytes]) -> NDArray[np.int8]:
        return np.frombuffer(b"".join(vectors), dtype=np.int8).reshape(-1, self._dimensions)

    def _check(self, packed: bytes) -> None:
        if len(packed) != self._dimensions:
            raise ValueError(f"A vector has {len(packed)} dimensions, and its index has {self._dimensions}.")
