"""One worker's hold on the graph: its connection, index, writer and embedding model."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from random import Random

from wellworn.core import vectors
from wellworn.graph.memory.embedding import Embedder
from wellworn.graph.memory.index import Index
from wellworn.graph.reports.meter import Meter
from wellworn.graph.settings import Settings
from wellworn.graph.storage.database import Database
from wellworn.graph.storage.migrations import migrate
from wellworn.graph.storage.writer import Writer

# A database that has just started, on a busy machine, takes longer than a request may wait.
_FIRST_POLL_SECONDS = 120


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
        self.index = Index(self.db, settings.index_rows)
        self.meter = Meter(self.db, self.index.worker_id)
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

    async def embed(self, texts: Sequence[str]) -> list[bytes]:
        """Packed vectors, made off the event loop."""

        def packed() -> list[bytes]:
            return [vectors.pack(vector) for vector in self.embedder.embed(texts)]

        return await asyncio.get_running_loop().run_in_executor(self._embedding, packed)
