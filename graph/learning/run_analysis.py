"""Values computed from a run alone. Each is computed once, before taking the tenant's lock where possible."""

import asyncio

from wellworn.core import templates
from wellworn.core.evidence.model_calls import ModelCall, model_calls
from wellworn.core.hashing import Record, records, work_hash
from wellworn.core.lazy import lazy
from wellworn.core.namespace import scope_of
from wellworn.core.signature import Extraction, extract
from wellworn.core.work import Run
from wellworn.graph.nodes.precedents import boundary_id, wording_id, wording_text
from wellworn.graph.nodes.questions import question_id

_INLINE_CHARS = 4_000


class RunAnalysis:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.work = run.work
        self.scope = scope_of(run.work.namespace)
        self.sampled = True
        """Whether the predictor learns it; see `batch_sample`."""
        self._training_example: templates.TrainingExample | None = None
        self._answers: tuple[list[str], list[tuple[str, str]]] | None = None

    @lazy
    def extraction(self) -> Extraction | None:
        return extract(self.run.files, self.work) if self.run.files else None

    @lazy
    def records(self) -> list[Record]:
        return records(self.run)

    @lazy
    def calls(self) -> list[ModelCall]:
        return list(model_calls(self.run))

    def training_example(self, rules: templates.Rules) -> templates.TrainingExample:
        if self._training_example is None or (
            self._training_example.rules is not rules and self._training_example.rules != rules
        ):
            self._training_example = templates.TrainingExample(self.run, rules)
        return self._training_example

    async def prepare(self, rules: templates.Rules, size: int) -> None:
        """Precompute the slow values in a thread if the run is large. `size` is its length in characters."""
        if size > _INLINE_CHARS:
            await asyncio.to_thread(lambda: self.extraction)
        if size > _INLINE_CHARS * 4:
            await asyncio.to_thread(lambda: (self.training_example(rules).abstracted(), self.answers(rules)))

    @lazy
    def boundary_id(self) -> str:
        return boundary_id(
            self.scope,
            self._training_example.start.boundary if self._training_example else work_hash(self.work, 3),
        )

    @lazy
    def wording_id(self) -> str | None:
        text = wording_text(self.work)
        return wording_id(self.scope, text) if text else None

    def answers(self, rules: templates.Rules) -> list[tuple[str, str]]:
        """For each point of the thread, the id of its Question and the digest of the answer given."""
        if self._answers is None or self._answers[0] != rules.ignore:
            stages = templates.stages(self.run, self.training_example(rules).thread)
            self._answers = (
                rules.ignore,
                [(question_id(self.scope, asked), answer) for asked, answer in stages],
            )
        return self._answers[1]
