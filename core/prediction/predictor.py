"""Predicts from the programs of the examples that share most words and fields with a request."""

from collections.abc import Callable
from dataclasses import dataclass

from wellworn.core.prediction.candidates import Prediction
from wellworn.core.prediction.example import Example, outcome_from
from wellworn.core.prediction.request import Request
from wellworn.core.templates.stages import exact_digest
from wellworn.core.templates.wording import parses, wording_of

MOST_EXAMPLES = 5_000


@dataclass
class Fit:
    urgent: bool
    run: Callable[[], None]
    apply: Callable[[], None]


def _terms(request: Request) -> set[object]:
    return {*(request.text or "").lower().split(), *request.fields.items(), ""}


class Predictor:
    def __init__(self) -> None:
        self._examples: dict[str, tuple[int, Example, set[object]]] = {}

    def put(self, id: str, seq: int, example: Example, vector: bytes | None) -> None:
        self._examples[id] = seq, example, _terms(example.request)

    def remove(self, id: str) -> None:
        self._examples.pop(id, None)

    def evict(self, id: str) -> None:
        self._examples.pop(id, None)

    def due_fit(self) -> Fit | None:
        return None

    def predict(self, request: Request, vector: bytes | None, limit: int) -> list[Prediction]:
        terms, found = _terms(request), dict[str, Prediction]()
        near = sorted(
            (
                (len(terms & theirs) / len(terms | theirs), seq, id)
                for id, (seq, _, theirs) in self._examples.items()
            ),
            reverse=True,
        )[:20]
        for similarity, _, id in near:
            example = self._examples[id][1]
            wording = wording_of(example.request.text or "", example.spans)
            readings = parses(wording, request.text or "")[0] if example.spans else [[]]
            if not readings or not (outcome := outcome_from(example.program, request.facts(readings[0]))):
                continue
            same = [i for _, _, i in near if self._examples[i][1].program.key == example.program.key]
            users = {self._examples[i][1].request.user for i in same}
            prediction = Prediction(
                outcome=outcome,
                program=example.program,
                sources=same[:6],
                features=[float(len(found)), similarity * len(same) / len(near)],
                obstacles=[] if len(same) >= 3 else ["This answer has been seen fewer than three times."],
                private=request.user not in users and len(users) < 3,
            )
            found.setdefault(exact_digest(outcome), prediction)
        return list(found.values())[:limit]
