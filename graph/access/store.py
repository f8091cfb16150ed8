"""One worker's access to the graph: its connection, cache, writer and embedding model."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

from wellworn.core.canonical import digest
from wellworn.core.evidence.audits import UnauditedReplays
from wellworn.core.vectors import index
from wellworn.graph.analytics.meter import Meter
from wellworn.graph.cache.embedding import Embedder
from wellworn.graph.cache.worker import WorkerCache
from wellworn.graph.database.connection import Database
from wellworn.graph.database.migrations import migrate
from wellworn.graph.pipeline.writer import Writer
from wellworn.graph.settings import Settings

# A database that has just started, on a busy machine, takes longer than a request may wait.
_FIRST_POLL_SECONDS = 120
_PENDING_RUN_SECONDS = 10
_VECTORS_KEPT = 4_096


class Store:
    secret: bytes
    writer: Writer

    def __init__(
        self,
        settings: Settings,
        *,
        clock: Callable[[], float] = time.time,
        random: Random | None = None,
        embedder: Embedder | None = None,
    ) -> None:
        self.settings = settings
        self.clock = clock
        self.random = random or Random()
        self.embedder = embedder or Embedder(settings.embedding_model)
        self.db = Database(settings)
        self.index = WorkerCache(self.db, settings.index_rows)
        self.meter = Meter(self.db, self.index.worker_id)
        self.unaudited = UnauditedReplays()
        self.pending_runs: dict[str, asyncio.Event] = {}
        """By id, the runs that the gateway has named and not yet recorded. Each event is set once that is over."""
        self._vectors: OrderedDict[str, bytes] = OrderedDict()
        self._embedding = ThreadPoolExecutor(1, "embedding")

    async def open(self) -> None:
        self.secret = await migrate(self.db)
        self.writer = Writer(self.db, self.index, self.secret, lambda: self.clock())
        await self.index.poll(_FIRST_POLL_SECONDS)

    async def close(self) -> None:
        await self.writer.finish()
        await self.index.leave()
        await self.db.close()
        self._embedding.shutdown(wait=False, cancel_futures=True)

    async def wait_for_run(self, run_id: str) -> None:
        if pending := self.pending_runs.get(run_id):
            with suppress(TimeoutError):
                await asyncio.wait_for(pending.wait(), _PENDING_RUN_SECONDS)

    async def embed(self, texts: Sequence[str]) -> list[bytes]:
        """Packed vectors, made off the event loop. The latest are kept, since a run repeats its match's text."""
        keys = [digest([self.embedder.name, text]) for text in texts]
        found = {key: self._vectors[key] for key in keys if key in self._vectors}
        if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in found}:

            def packed() -> list[bytes]:
                return [index.pack(vector) for vector in self.embedder.embed(list(missing.values()))]

            made = await asyncio.get_running_loop().run_in_executor(self._embedding, packed)
            found.update(zip(missing, made, strict=True))
            self._vectors.update(found)
            while len(self._vectors) > _VECTORS_KEPT:
                self._vectors.popitem(last=False)
        return [found[key] for key in keys]

    async def vector_of(self, text: str) -> bytes | None:
        return (await self.embed([text]))[0] if text and self.embedder.ready else None
