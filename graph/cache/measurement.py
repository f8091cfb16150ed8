"""One measurement in memory: its predictors and its calibration, kept in step with the stored examples."""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from wellworn.core import generalization, prediction
from wellworn.graph.cache.novelty import Novelty
from wellworn.graph.cache.partition import CachePartition
from wellworn.graph.event_loop import TimeSlicer
from wellworn.graph.nodes.examples import Example, Measurement, measurement_part
from wellworn.graph.nodes.rows import Row


class MeasurementCache(CachePartition):
    def __init__(self, measurement_id: str) -> None:
        super().__init__(measurement_part(measurement_id))
        self.calibration = prediction.Calibration()
        self.accepted: Counter[str] = Counter()
        """How many examples each template has here."""
        self.novelty = Novelty()
        self.newest = 0
        self.last_audit = 0
        self._predictor = prediction.Predictor()
        self._generalizers: dict[str, generalization.Generalizer] = {}
        """One for each namespace: a generator combines its examples, and a caller may not read every
        namespace.
        """
        self._generalizing: asyncio.Task[None] | None = None
        self._known: dict[str, Example] = {}
        """The stored examples, and those of batches that are being recorded."""
        self._unlearned: dict[str, None] = {}
        self._model = ""
        self._evicted_to = 0
        self._fitting: asyncio.Task[None] | None = None

    def example(self, example_id: str) -> Example | None:
        row = self.rows.get(example_id)
        return row if isinstance(row, Example) else None

    def known(self, example_id: str) -> Example | None:
        return self._known.get(example_id)

    async def apply(self, rows: Sequence[Row], gone: Iterable[str]) -> None:
        for row in rows:
            if isinstance(row, Measurement):
                self._evicted_to = row.evicted_to
        await super().apply([row for row in rows if isinstance(row, Example)], gone)

    def put(self, row: Row) -> None:
        assert isinstance(row, Example)
        old, self._known[row.id] = self._known.get(row.id), row
        self._count(old, row)
        if row.content and row.template_id and not row.rejected:
            generalizer = self._generalizers.setdefault(row.namespace, generalization.Generalizer())
            generalizer.put(row.id, row.seq, row.content)
        else:
            self._ungeneralize(row)
        self.newest = max(self.newest, row.seq)
        if row.trial and (old is None or (old.trial, old.rejected) != (row.trial, row.rejected)):
            self.calibration.put(
                row.id, row.seq, replace(row.trial, agreed=False) if row.rejected else row.trial
            )
            self.last_audit = max(self.last_audit, row.seq * row.trial.audit)
        if row.content is None:
            if old:
                self._unlearn(old, evicted=False)
        elif row.rejected:
            self._unlearned.pop(row.id, None)
            self._predictor.reject(row.id)
        elif old is None or old.rejected or old.vector != row.vector:
            self._unlearned[row.id] = None

    def drop(self, row: Row) -> None:
        if old := self._known.pop(row.id, None):
            self._count(old, None)
            self._ungeneralize(old)
            if old.trial:
                self.calibration.remove(old.id)
            self._unlearn(old, evicted=old.seq <= self._evicted_to)

    def drop_unless_stored(self, row: Example) -> None:
        """Drop an example that was added before its write committed, if that write failed."""
        if row.id not in self.rows:
            self.drop(row)

    def _count(self, old: Example | None, new: Example | None) -> None:
        for row, sign in ((new, 1), (old, -1)):
            if row and row.trial and row.trial.agreed:
                self.novelty.agreed += sign
            if row and row.template_id:
                self.accepted[row.template_id] += sign
                if not self.accepted[row.template_id]:
                    del self.accepted[row.template_id]

    def _ungeneralize(self, row: Example) -> None:
        if generalizer := self._generalizers.get(row.namespace):
            generalizer.remove(row.id)
            if not generalizer.stored:
                del self._generalizers[row.namespace]

    def _generalizer(self) -> generalization.Generalizer | None:
        """The generalizer of the namespace with the most accepted runs."""
        return max(self._generalizers.values(), key=lambda each: len(each.stored), default=None)

    def _unlearn(self, row: Example, *, evicted: bool) -> None:
        self._unlearned.pop(row.id, None)
        if row.content:
            (self._predictor.evict if evicted else self._predictor.remove)(row.id)

    async def predict(
        self,
        request: prediction.Request,
        vector: bytes | None,
        model: str,
        limit: int,
        without: Collection[str] = (),
    ) -> list[prediction.Prediction]:
        """The examples of the templates in `without` have no vote."""
        await self.learn(model, patient=False)
        skipped = [row.id for row in self._known.values() if row.template_id in without] if without else []
        predictions = self._predictor.predict(request, vector, limit, skipped)
        generalizer = self._generalizer()
        return generalizer.predict(request, predictions)[:limit] if generalizer else predictions

    async def learn(self, model: str, *, patient: bool) -> None:
        """Bring the predictors up to date.

        Unless `patient`, a fit that is not urgent runs in the background.
        """
        await self._generalize(patient=patient)
        await self._learn_examples(model, patient=patient)

    async def _generalize(self, *, patient: bool) -> None:
        while (generalizer := self._generalizer()) and (fit := generalizer.due_fit()):
            if self._generalizing is None:
                self._generalizing = asyncio.create_task(self._fit_generator(fit))
            if fit.slow or not (patient or fit.urgent):
                return
            await asyncio.shield(self._generalizing)

    async def _fit_generator(self, fit: generalization.Fit) -> None:
        try:
            await asyncio.to_thread(fit.run)
            fit.apply()
        finally:
            self._generalizing = None

    async def _learn_examples(self, model: str, *, patient: bool) -> None:
        if model != self._model:
            self._model = model
            self._unlearned = {i: None for i, row in self._known.items() if row.content and not row.rejected}
        slicer = TimeSlicer()
        while True:
            # Oldest first, so that every worker names the same earliest run as an answer's source.
            for example_id in sorted(self._unlearned, key=lambda each: self._known[each].seq):
                if example_id in self._unlearned:
                    del self._unlearned[example_id]
                    self._learn(self._known[example_id], model)
                    await slicer.yield_if_due()
            if self._unlearned:
                continue
            fit = self._predictor.due_fit()
            if self._fitting is None and fit:
                self._fitting = asyncio.create_task(self._fit(fit))
            if self._fitting is None or not (patient or (fit and fit.urgent)):
                return
            await asyncio.shield(self._fitting)

    def _learn(self, row: Example, model: str) -> None:
        assert row.content is not None
        self._predictor.put(row.id, row.seq, row.content, row.vector if row.embedded_by == model else None)

    async def _fit(self, fit: prediction.Fit) -> None:
        try:
            await asyncio.to_thread(fit.run)
            fit.apply()
        finally:
            self._fitting = None
