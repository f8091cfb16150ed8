"""The newest accepted runs with files of one project, environment, node type and layer."""

from collections.abc import Iterable, Sequence

from wellworn.core.scaffold.building import MergeCache
from wellworn.graph.cache.cached_run import CachedRun
from wellworn.graph.cache.partition import CachePartition
from wellworn.graph.database.connection import Database
from wellworn.graph.nodes.rows import Row, revive
from wellworn.graph.nodes.runs import Impl

MAX_RUNS = 500
MAX_CHARS = 4 * 2**20
_READ_BATCH = 50


class FileRunCache(CachePartition):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.runs: dict[str, CachedRun] = {}
        """Newest first."""
        self.merged: MergeCache = {}
        self._chars = 0
        self._partial = False

    @property
    def depleted(self) -> bool:
        """Whether removals have left so few runs that the cache should be reloaded to include older ones."""
        return self._partial and len(self.runs) < MAX_RUNS / 4 and self._chars < MAX_CHARS / 4

    async def load(self, db: Database) -> None:
        newest = await db.run("impls/examples", part=self.name, limit=MAX_RUNS + 1)
        ids, chars = [], 0
        for impl_id, size in newest[:MAX_RUNS]:
            ids.append(impl_id)
            if (chars := chars + size) > MAX_CHARS:
                break
        for start in range(0, len(ids), _READ_BATCH):
            rows = map(revive, await db.run("rows/read", ids=ids[start : start + _READ_BATCH]))
            await self.apply([row for row in rows if row.part == self.name], ())
        self._partial |= len(ids) < len(newest)

    async def apply(self, rows: Sequence[Row], gone: Iterable[str]) -> None:
        self.merged = {}
        for row_id in gone:
            self.runs.pop(row_id, None)
        for row in rows:
            if isinstance(row, Impl):
                known = self.runs.get(row.id)
                self.runs[row.id] = CachedRun.of(row, known.example if known else None)
        kept, self._chars = {}, 0
        for run in sorted(self.runs.values(), key=lambda run: (run.at, run.seq), reverse=True)[:MAX_RUNS]:
            if self._chars > MAX_CHARS:
                break
            kept[run.id] = run
            self._chars += run.chars
        self._partial |= len(kept) < len(self.runs)
        self.runs, self._weight = kept, sum(run.weight for run in kept.values())
