"""Group commit: writes that are queued for the same tenants share one transaction, and take the locks once."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, Generic, TypeVar

from wellworn.core import limits
from wellworn.core.errors import NotFound, Unavailable, WellwornError
from wellworn.graph.analytics.tallying import apply_state_counts, apply_tallies
from wellworn.graph.cache.worker import WorkerCache
from wellworn.graph.database.connection import Database, Transaction
from wellworn.graph.learning.review import review_if_due
from wellworn.graph.pipeline.transitions import apply_transitions
from wellworn.graph.pipeline.upgrade import postpones_review
from wellworn.graph.unit_of_work import Write

T = TypeVar("T")
Writes = Mapping[str, Write]

_TICK_SECONDS = 0.001
_MAX_WAIT_TICKS = 5


@dataclass(frozen=True)
class Committed(Generic[T]):
    result: T
    revisions: dict[str, int]
    revokes: bool


@dataclass(eq=False)
class _Job:
    work: Callable[[Writes], Awaitable[Any]]
    reads: Sequence[str]
    size: int
    done: asyncio.Future[Committed[Any]]


class _JobFailed(Exception):
    """One job of a group failed. The transaction is rolled back, and the others run again without it."""

    def __init__(self, job: _Job, error: Exception) -> None:
        self.job, self.error = job, error


class Writer:
    def __init__(self, db: Database, index: WorkerCache, secret: bytes, clock: Callable[[], float]) -> None:
        self._db, self._index, self._secret, self._clock = db, index, secret, clock
        self._queues: dict[tuple[str, ...], deque[_Job]] = {}
        self._drains: set[asyncio.Task[None]] = set()

    async def submit(
        self,
        tenants: Iterable[str],
        work: Callable[[Writes], Awaitable[T]],
        reads: Sequence[str] = (),
        size: int = 1,
    ) -> Committed[T]:
        """Run `work`, perhaps more than once, and commit it once. `reads` are ids that it will ask for."""
        job = _Job(work, reads, size, asyncio.get_running_loop().create_future())
        locks = tuple(sorted(set(tenants)))
        if locks not in self._queues:
            self._queues[locks] = deque()
            drain = asyncio.create_task(self._drain(locks))
            self._drains.add(drain)
            drain.add_done_callback(self._drains.discard)
        self._queues[locks].append(job)
        committed = await job.done
        if committed.revokes:
            await self._index.wait_for_other_workers(locks)
        return committed

    async def update_if_present(
        self, tenant: str, work: Callable[[Writes], Awaitable[None]], ids: Sequence[str]
    ) -> None:
        """Run background work on some rows.

        If all are gone, write nothing, so that an erased tenant is not recreated.
        """

        async def unless_gone(writes: Writes) -> None:
            if ids and writes[tenant].rows.keys().isdisjoint(ids):
                raise NotFound("The rows are gone.")
            await work(writes)

        with suppress(NotFound):
            await self.submit([tenant], unless_gone, reads=ids)

    async def finish(self) -> None:
        await asyncio.gather(*self._drains)

    async def _drain(self, locks: tuple[str, ...]) -> None:
        queue = self._queues[locks]
        while queue:
            group = [queue.popleft()]
            size = group[0].size
            while queue and (size := size + queue[0].size) <= limits.BATCH:
                group.append(queue.popleft())
            await self._commit_or_fail(locks, group)
            if len(group) > 1:
                await _wait_for_more_jobs(queue, min(len(queue) + len(group), limits.BATCH))
        del self._queues[locks]

    async def _commit_or_fail(self, locks: tuple[str, ...], group: list[_Job]) -> None:
        try:
            await self._commit(locks, group)
        except _JobFailed as failed:
            _fail([failed.job], failed.error)
            self._queues[locks].extendleft(job for job in reversed(group) if job is not failed.job)
        except Exception as error:
            if len(group) == 1 or isinstance(error, Unavailable):
                _fail(group, error)
            else:
                for job in group:
                    await self._commit_or_fail(locks, [job])

    async def _commit(self, locks: tuple[str, ...], group: list[_Job]) -> None:
        async def attempt(tx: Transaction) -> tuple[Writes, list[Any]]:
            writes = {}
            for tenant in locks:
                revision = await tx.lock(tenant)
                tenant_cache = await held.enter_async_context(self._index.locked_tenant(tenant, revision))
                writes[tenant] = Write(tx, tenant_cache, revision, self._clock(), self._secret)
            for write in writes.values():
                # Apply the daily decay first, or new evidence could hide that trust had fallen under its
                # floor.
                if not await postpones_review(write) and await review_if_due(write):
                    await apply_transitions(write)
                await write.fetch(chain(write.tenant_cache.last_sums, *(job.reads for job in group)))
            results = [await _run(job, writes) for job in group]
            for write in writes.values():
                await apply_tallies(write)  # Now, so that a write that moves no state saves only once.
                await apply_transitions(write)
                await apply_tallies(write)
                await apply_state_counts(write)
                await write.flush()
            await tx.save_journal()
            for write in writes.values():
                write.tenant_cache.committing = applied
            return writes, results

        applied: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        async with AsyncExitStack() as held:
            held.callback(applied.set_result, None)
            writes, results = await self._db.transact(attempt)
            for write in writes.values():
                # The write is committed. If Neo4j is unavailable now, the tenant cache catches up later.
                with suppress(Unavailable):
                    await write.tenant_cache.committed(write.change, write.rows)
        revisions = {tenant: write.change.revision for tenant, write in writes.items()}
        revokes = any(write.revokes for write in writes.values())
        for job, result in zip(group, results, strict=True):
            if not job.done.cancelled():
                job.done.set_result(Committed(result, revisions, revokes))


async def _wait_for_more_jobs(queue: deque[_Job], expected: int) -> None:
    """Wait briefly for the last group's callers to write again: one large group commits faster than two."""
    for _ in range(_MAX_WAIT_TICKS):
        waiting = len(queue)
        await asyncio.sleep(_TICK_SECONDS)
        if not waiting < len(queue) < expected:
            break


async def _run(job: _Job, writes: Writes) -> Any:
    try:
        return await job.work(writes)
    except WellwornError as error:
        raise _JobFailed(job, error) from None


def _fail(jobs: Iterable[_Job], error: Exception) -> None:
    for job in jobs:
        if not job.done.done():
            job.done.set_exception(error)
