"""The caches that Wellworn is held against. Each stores every request with its right answer."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from wellworn.core.canonical import canonical
from wellworn.core.work import Run
from wellworn.graph.memory.embedding import Embedder

COSINES = (0.90, 0.98)


def _request(run: Run) -> str:
    work = run.work
    given = [work.input, *(step.model_dump() for step in work.steps)]
    return " ".join(
        [work.text or "", *(canonical(part).decode() for part in given if part is not None)]
    ).strip()


def _answer(run: Run) -> bytes:
    steps = [[step.op, step.args] for step in run.steps]
    return canonical([steps, run.output, [file.model_dump() for file in run.files]])


def exact(runs: Sequence[Run]) -> Counter[str]:
    stored: dict[str, bytes] = {}
    counts = Counter[str]()
    for run in runs:
        request, answer = _request(run), _answer(run)
        if request in stored:
            counts["right" if stored[request] == answer else "wrong"] += 1
        stored[request] = answer
    return counts


def semantic(runs: Sequence[Run], embedder: Embedder) -> dict[float, Counter[str]]:
    """By the least cosine that counts as a hit. At -1 the nearest earlier answer is always given."""
    vectors = embedder.embed([_request(run) for run in runs])
    answers = [_answer(run) for run in runs]
    counts = {least: Counter[str]() for least in (*COSINES, -1.0)}
    for position in range(1, len(runs)):
        cosines = vectors[:position] @ vectors[position]
        nearest = position - 1 - int(np.argmax(cosines[::-1]))  # The latest of equals.
        for least, counted in counts.items():
            if cosines[nearest] >= least:
                counted["right" if answers[nearest] == answers[position] else "wrong"] += 1
    return counts
