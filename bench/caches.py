"""The semantic cache that Wellworn is held against, and embeddings that are computed once."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wellworn.core.canonical import canonical, digest
from wellworn.core.vectors.index import pack
from wellworn.core.work import Run
from wellworn.graph.cache.embedding import Embedder
from wellworn.graph.nodes.precedents import embedded_text

_NEAREST = 32
_THRESHOLDS = [*np.arange(0.5, 1, 0.005).tolist(), 0.998, 0.9999]


class Embeddings:
    """The server's own vectors, kept in a folder between runs."""

    def __init__(self, folder: Path) -> None:
        self._embedder = Embedder()
        self._embedder.load()
        self._path = folder / f"embeddings-{self._embedder.name}.txt"
        lines = self._path.read_text().splitlines() if self._path.exists() else []
        self._known = {text: bytes.fromhex(vector) for text, vector in map(str.split, lines)}

    def __call__(self, text: str) -> bytes:
        if (key := digest(text)) not in self._known:
            self._known[key] = pack(self._embedder.embed([embedded_text(text)])[0])
            with self._path.open("a") as file:
                file.write(f"{key} {self._known[key].hex()}\n")
        return self._known[key]


def _request(run: Run) -> str:
    given = "" if run.work.input is None else canonical(run.work.input).decode()
    return f"{run.work.text or ''} {given}".strip()


class SemanticCache:
    """Answers as the nearest stored request did, above a cosine. It stores only its misses."""

    def __init__(self, runs: Sequence[Run], embeddings: Embeddings) -> None:
        answers = [
            canonical([[[s.op, s.args] for s in r.steps], r.output, [[f.path, f.content] for f in r.files]])
            for r in runs
        ]
        self._answers = answers
        vectors = np.array([np.frombuffer(embeddings(_request(run)), np.int8) for run in runs], np.float32)
        self._vectors: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        self._nearest = [[], *(row for start in range(1, len(runs), 500) for row in self._earlier(start))]

    def _earlier(self, start: int) -> Iterator[list[tuple[float, int]]]:
        """For each of 500 requests, the nearest before it; of equals, the latest first."""
        for place, row in enumerate(
            self._vectors[start : start + 500] @ self._vectors[: start + 500].T, start
        ):
            best = np.argpartition(row[:place], -min(place, _NEAREST))[-_NEAREST:]
            yield sorted(zip(row[best].tolist(), best.tolist(), strict=True), reverse=True)

    def nearest_right(self) -> int:
        """How often the nearest earlier answer is right."""
        pairs = zip(self._answers[1:], self._nearest[1:], strict=True)
        return sum(answer == self._answers[near[0][1]] for answer, near in pairs)

    def _hits(self, threshold: float, scored_from: int) -> tuple[int, int]:
        stored, hits, wrong = set(), 0, 0
        for place, near in enumerate(self._nearest):
            cosine, other = next((pair for pair in near if pair[1] in stored), (0, 0))
            if cosine < threshold:
                stored.add(place)
            elif place >= scored_from:
                hits, wrong = hits + 1, wrong + (self._answers[place] != self._answers[other])
        return hits, wrong

    def best(self, max_error: float, scored_from: int) -> int:
        """Its most hits at any threshold, chosen in hindsight, that keeps their error within the budget."""
        results = (self._hits(threshold, scored_from) for threshold in _THRESHOLDS)
        return max((hits for hits, wrong in results if wrong <= max_error * hits), default=0)
