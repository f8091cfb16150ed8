"""The cached vectors of one project and environment's accepted texts."""

from collections.abc import Iterable, Sequence

from wellworn.core.vectors.index import VectorIndex
from wellworn.graph.cache.partition import CachePartition
from wellworn.graph.nodes.precedents import Wording, wordings_part
from wellworn.graph.nodes.rows import Row


class VectorCache(CachePartition):
    """The vectors of one project and environment that the current model made."""

    max_rows = 250_000

    def __init__(self, scope: str, model: str) -> None:
        super().__init__(wordings_part(scope))
        self.vectors = VectorIndex()
        self._model = model

    @property
    def weight(self) -> int:
        return len(self.rows)

    async def apply(self, rows: Sequence[Row], gone: Iterable[str]) -> None:
        usable = {r.id: r.vector for r in rows if isinstance(r, Wording) and r.embedded_by == self._model}
        for row_id in [*gone, *(row.id for row in rows if row.id not in usable)]:
            if self.rows.pop(row_id, None):
                self.vectors.remove(row_id)
        new = [(row_id, vector) for row_id, vector in usable.items() if vector and row_id not in self.rows]
        self.vectors.put_many(new)
        self.rows.update((row.id, Row(id=row.id, tenant=row.tenant)) for row in rows if row.id in usable)
