"""Embeddings as the graph stores them, and the search for the nearest."""

import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
from blake3 import blake3
from numpy.typing import ArrayLike, NDArray

from wellworn.core.vectors.native import Index, MetricKind, search

SCANNED = 1_024
_STEP = 8  # Vectors moved while searches wait: about 2 ms.
_builder = ThreadPoolExecutor(1, "vectors")

_Neighbours = list[tuple[float, int]]


def pack(vector: ArrayLike) -> bytes:
    """One signed byte a dimension. Cosine ignores length, so the largest is stretched to 127."""
    values = np.asarray(vector, dtype=np.float32)
    return bytes(np.rint(values * (127 / (np.abs(values).max() or 1))).astype(np.int8))


class _FlatIndex:
    """Vectors side by side in one buffer, searched exactly."""

    def __init__(self) -> None:
        self.keys: list[int] = []
        self.places: dict[int, int] = {}
        self.dimensions = 0
        self._buffer = bytearray()

    def add(self, key: int, packed: bytes) -> None:
        self.places[key] = len(self.keys)
        self.keys.append(key)
        self._buffer += packed

    def take(self, key: int) -> bytearray:
        """Remove a vector and return it. The last one moves into its place."""
        place, last = self.places[key], self.keys[-1]
        span = slice(place * self.dimensions, (place + 1) * self.dimensions)
        packed = self._buffer[span]
        self._buffer[span] = self._buffer[-self.dimensions :]
        self.keys[place], self.places[last] = last, place
        del self.keys[-1], self.places[key], self._buffer[-self.dimensions :]
        return packed

    def rows(self, packed: bytes | bytearray) -> NDArray[np.int8]:
        return np.frombuffer(packed, dtype=np.int8).reshape(-1, self.dimensions)

    def nearest(self, query: NDArray[np.int8], k: int) -> _Neighbours:
        if not self.keys:
            return []
        count = min(k, len(self.keys))
        matches = search(self.rows(self._buffer), query, count, MetricKind.Cos, exact=True, threads=1)
        return list(zip(matches.distances.tolist(), (self.keys[row] for row in matches.keys), strict=True))


class VectorIndex:
    """Packed vectors of one model, searched by cosine.

    New vectors go into a flat index that is scanned exactly. Past `SCANNED` of them, a background thread
    moves the excess into an approximate index (HNSW). A small index thus needs no extra memory, and a large
    one can be searched while it is being built. Equal vectors are stored once, since repeated work would
    otherwise crowd every other neighbour out of the HNSW graph.
    """

    def __init__(self) -> None:
        self._keys: dict[str, int] = {}
        self._ids: dict[int, dict[str, None]] = {}
        self._flat = _FlatIndex()
        self._approximate: Index | None = None
        self._building = False
        self._lock = threading.Condition()

    def __len__(self) -> int:
        return len(self._keys)

    def put(self, id: str, packed: bytes) -> None:
        self.put_many([(id, packed)])

    def put_many(self, items: Iterable[tuple[str, bytes]]) -> None:
        """Add vectors, or replace those with the same ids."""
        vectors = dict(items)
        with self._lock:
            for packed in vectors.values():
                self._check(packed)
            for id, packed in vectors.items():
                self.remove(id)
                key = self._keys[id] = int.from_bytes(blake3(packed).digest(8)) >> 1
                if key not in self._ids:
                    self._flat.add(key, packed)
                self._ids.setdefault(key, {})[id] = None
            if not self._building:
                self._keep_building()

    def remove(self, id: str) -> None:
        with self._lock:
            if (key := self._keys.pop(id, None)) is None:
                return
            del self._ids[key][id]
            if self._ids[key]:
                return
            del self._ids[key]
            if key in self._flat.places:
                self._flat.take(key)
            elif self._approximate is not None:
                self._approximate.remove(key)

    def nearest(self, packed: bytes, k: int) -> list[tuple[str, float]]:
        """Up to `k` ids with their cosines, best first. Of equal vectors, the last put comes first."""
        with self._lock:
            if not self._keys or k < 1:
                return []
            self._check(packed)
            query = np.frombuffer(packed, dtype=np.int8)
            found = self._flat.nearest(query, k)
            if self._approximate:
                matches = self._approximate.search(query, k, threads=1)
                found += zip(matches.distances.tolist(), matches.keys.tolist(), strict=True)
            ranked = (
                (id, 1 - distance) for distance, key in sorted(found) for id in reversed(self._ids[key])
            )
            return list(islice(ranked, k))

    def settle(self) -> None:
        """Wait for the background thread, after which searches are at their fastest."""
        with self._lock:
            self._lock.wait_for(lambda: not self._building)

    def _keep_building(self) -> None:
        """Submit one small step at a time, so that indexes share the thread and the process can exit between steps."""
        self._building = len(self._flat.keys) > SCANNED
        if self._building:
            _builder.submit(self._step)
        else:
            self._lock.notify_all()

    def _step(self) -> None:
        with self._lock:
            if self._approximate is None:
                self._approximate = Index(
                    ndim=self._flat.dimensions, metric=MetricKind.Cos, dtype="i8", expansion_search=256
                )
            if keys := self._flat.keys[-_STEP:]:
                rows = self._flat.rows(b"".join(map(self._flat.take, keys)))
                self._approximate.add(np.array(keys, dtype=np.uint64), rows, threads=1)
            self._keep_building()

    def _check(self, packed: bytes) -> None:
        expected = self._flat.dimensions = self._flat.dimensions or len(packed)
        if len(packed) != expected:
            raise ValueError(f"A vector has {len(packed)} dimensions, and its index has {expected}.")
