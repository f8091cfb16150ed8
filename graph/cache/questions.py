"""A cache of Questions (exact work with its answers).

One page is loaded. If there are more, each is read on demand.
"""

from collections.abc import Iterable, Sequence

from wellworn.graph.cache.partition import CachePartition
from wellworn.graph.database.connection import Database
from wellworn.graph.nodes.questions import Question, questions_part
from wellworn.graph.nodes.rows import Row

_MAX_CACHED = 50_000


class QuestionCache(CachePartition):
    max_rows = 0

    def __init__(self, db: Database, scope: str) -> None:
        super().__init__(questions_part(scope))
        self._db = db
        self._changes = 0

    @property
    def weight(self) -> int:
        return len(self.rows)

    async def apply(self, rows: Sequence[Row], gone: Iterable[str]) -> None:
        self._changes += 1
        await super().apply(rows, gone)
        self._trim()

    async def get(self, question_id: str) -> Question | None:
        row = self.rows.pop(question_id, None)
        if row is None and self.complete:
            return None
        if row is None:
            changes = self._changes
            row = next(map(Question.of, await self._db.run("rows/read", ids=[question_id])), None)
            # A change that was applied during the read may be newer than what was read.
            if row is None or row.disputed or changes != self._changes:
                return row
        assert isinstance(row, Question)
        self.rows[question_id] = row
        self._trim()
        return row

    def _trim(self) -> None:
        if len(self.rows) > _MAX_CACHED:
            self.complete = False
            self.rows = dict(list(self.rows.items())[-_MAX_CACHED * 9 // 10 :])
