"""What is worked out from a run alone, once, and where possible before the tenant's lock is taken."""

import asyncio
from functools import cached_property

from wellworn.core import templates
from wellworn.core.hashing import work_hash
from wellworn.core.namespace import scope_of
from wellworn.core.signature import Extraction, extract
from wellworn.core.work import Run
from wellworn.graph.ledgers import boundary_id, question_id, wording_id, wording_text

_INLINE_CHARS = 4_000


class Study:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.work = run.work
        self.scope = scope_of(run.work.namespace)
        self._answers: tuple[list[str], list[tuple[str, str]]] | None = None

    @cached_property
    def extraction(self) -> Extraction | None:
        return extract(self.run.files, self.work) if self.run.files else None

    async def read_files(self) -> None:
        """Extract the signature of large files ahead of time, off the event loop."""
        if sum(len(file.content) for file in self.run.files) > _INLINE_CHARS:
            self.extraction = await asyncio.to_thread(extract, self.run.files, self.work)

    @cached_property
    def boundary_id(self) -> str:
        return boundary_id(self.scope, work_hash(self.work, 3))

    @cached_property
    def wording_id(self) -> str | None:
        text = wording_text(self.work)
        return wording_id(self.scope, text) if text else None

    def answers(self, rules: templates.Rules) -> list[tuple[str, str]]:
        """For each point of the thread, the id of its Question and the digest of the answer given."""
        if self._answers is None or self._answers[0] != rules.ignore:
            stages = templates.stages(self.run, rules)
            self._answers = (
                rules.ignore,
                [(question_id(self.scope, asked), answer) for asked, answer in stages],
            )
        return self._answers[1]
