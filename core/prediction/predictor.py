"""Keeps a model in step with the stored examples of one group, and predicts from it."""

from collections.abc import Iterable

from wellworn.core.prediction.candidates import Search
from wellworn.core.prediction.example import Example
from wellworn.core.prediction.model import Model, Stored
from wellworn.core.prediction.prediction import Prediction, Support
from wellworn.core.prediction.request import Request

MOST_EXAMPLES = 5_000
_MOST_BYTES = 48 * 2**20
_GROWTH = 0.5
_LEAST_CHANGES = 4
_LONGEST_BACKLOG = 200


class Fit:
    """A new model from the examples as they are now."""

    def __init__(self, predictor: "Predictor", *, urgent: bool) -> None:
        self.urgent = urgent
        """Predictions lack some examples until this is applied."""
        self._predictor = predictor
        self.stored = dict(predictor.stored)
        self.removals = predictor.removals
        self.model: Model | None = None

    def run(self) -> None:
        """Safe in another thread."""
        self.model = Model(sorted(self.stored.values(), key=lambda each: (each.seq, each.id)))

    def apply(self) -> None:
        self._predictor.install(self)


class Predictor:
    def __init__(self) -> None:
        self.stored: dict[str, Stored] = {}
        self.removals = 0
        self._model = Model()
        self._bytes = 0
        self._fitted = 0
        self._added = 0
        self._rejected = 0
        self._stale = False
        self._behind = False
        """Whether the model lacks stored examples until the next fit."""
        self._evicted: set[str] = set()
        """Examples that are gone, but that the tagger and the weights may have learned from."""

    def put(self, id: str, seq: int, example: Example, vector: bytes | None) -> None:
        """The same id again replaces it. The oldest examples are dropped if all take too much memory."""
        stored, old = Stored(seq, id, example, vector), self.stored.get(id)
        if old and old.seq == seq and old.example == example:
            self.stored[id] = stored = old._replace(vector=vector or old.vector)
            self._model.set_vector(stored)
            return
        if old:
            self.remove(id)
        self.stored[id] = stored
        self._bytes += example.size
        self._added += 1
        # After a restart thousands come at once, and one fit learns them faster than one by one.
        self._behind |= self._added > max(_LONGEST_BACKLOG, 2 * self._fitted)
        if not self._behind:
            self._model.add(stored)
        while self._bytes > _MOST_BYTES and len(self.stored) > 1:
            self.evict(min(self.stored.values()).id)

    def remove(self, id: str) -> None:
        """Nothing learned from the example is used again: the model is empty until the urgent fit is applied."""
        self.evict(id)
        if id in self._evicted:
            self._evicted.clear()
            self.removals += 1
            self._model, self._behind = Model(), True

    def evict(self, id: str) -> None:
        """The example gives no more answers. It is quick, since the next regular fit does the rest."""
        if stored := self.stored.pop(id, None):
            self._bytes -= stored.example.size
            self._model.discard(id)
            self._evicted.add(id)

    def reject(self, id: str) -> None:
        """As `evict`. The weights forget it at the next fit, which predictions do not wait for."""
        if stored := self.stored.get(id):
            self.evict(id)
            self._rejected += 1
            # What a program's holes have held decides where it may replay, so that is relearned at once.
            self._stale |= bool(stored.example.program.places)

    def due_fit(self) -> Fit | None:
        changes = self._added + self._rejected
        if self._behind or self._stale or changes >= max(_LEAST_CHANGES, _GROWTH * self._fitted):
            return Fit(self, urgent=self._behind)
        return None

    def install(self, fit: Fit) -> None:
        """A fit that began before a removal has learned from what was removed, and is dropped."""
        if fit.model is None or fit.removals != self.removals:
            return
        model, fit.model = fit.model, None
        self._evicted = fit.stored.keys() - self.stored.keys()
        for id in self._evicted:
            model.discard(id)
        changed = [each for id, each in self.stored.items() if fit.stored.get(id) is not each]
        for each in sorted(changed, key=lambda each: each.seq):
            (model.set_vector if each.id in fit.stored else model.add)(each)
        self._model, self._behind = model, False
        self._rejected, self._stale = 0, self._stale and bool(self._evicted)
        self._fitted, self._added = len(fit.stored), len(self.stored.keys() - fit.stored.keys())

    def predict(
        self, request: Request, vector: bytes | None, limit: int, without: Iterable[str] = ()
    ) -> list[Prediction]:
        """Distinct outcomes, best first. The examples with the ids in `without` have no vote."""
        skipped = self._model.rows_of(without)
        if not self._model.drift.any_live(skipped):
            return []
        search = Search(self._model, request, vector, skipped)
        supports = (Support(search, candidate) for candidate in search.ranked(limit)[:limit])
        related = [support for support in supports if support.is_related()]
        return [support.prediction(rank) for rank, support in enumerate(related)]
