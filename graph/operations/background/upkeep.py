"""What a worker does between requests: it renews its lease, resumes unfinished work, and embeds wordings."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from threading import Thread
from time import monotonic

from wellworn.core.errors import Unavailable
from wellworn.core.evidence.trust import day_of
from wellworn.graph.access.store import Store
from wellworn.graph.database import snapshot
from wellworn.graph.learning.review import review_due
from wellworn.graph.operations.background.embedding import embed_stale
from wellworn.graph.pipeline.writer import Writes
from wellworn.graph.sharing.delivery import GrantDelivery
from wellworn.graph.sharing.pulling import pull_due_peers

log = logging.getLogger(__name__)

_IDLE_SECONDS = 1.0
_RETRY_SECONDS = 30.0
_ROWS_PER_WRITE = 10
_START_TRIES = 60
_MODEL_WAIT_SECONDS = 3.0
_STOP_WAIT_SECONDS = 2.0


@asynccontextmanager
async def running(store: Store) -> AsyncIterator[Store]:
    """Open a store and keep it up until the block ends."""
    # Load the model in a daemon thread, so that a first download blocks neither matching nor exit.
    loading = Thread(target=store.embedder.load, daemon=True)
    if not store.embedder.ready:
        loading.start()
    try:
        await _open(store)
    except BaseException:
        await store.db.close()
        raise
    stopping, polling = asyncio.Event(), asyncio.create_task(store.index.keep_current())
    jobs = (
        _Resumer().resume_all,
        embed_stale,
        _catch_up,
        _report_matches,
        _sweep,
        GrantDelivery().deliver_changes,
        pull_due_peers,
    )
    tasks = [asyncio.create_task(_repeat(job, store, stopping)) for job in jobs]
    try:
        if loading.is_alive():
            await asyncio.to_thread(loading.join, _MODEL_WAIT_SECONDS)
        yield store
    finally:
        # The driver leaks a socket if it is cancelled while it connects, so jobs may end their round.
        stopping.set()
        await asyncio.wait(tasks, timeout=_STOP_WAIT_SECONDS)
        for task in (polling, *tasks):
            task.cancel()
        await asyncio.gather(polling, *tasks, return_exceptions=True)
        await store.close()


async def _open(store: Store) -> None:
    """Wait for a Neo4j that is restarting or slow, since a worker that cannot start stops its whole server."""
    for tries_left in reversed(range(_START_TRIES)):
        try:
            await store.open()
            await _upgrade(store)
            return
        except Unavailable:
            if not tries_left:
                raise
            log.warning("The worker is waiting for Neo4j.", exc_info=True)
            await asyncio.sleep(_IDLE_SECONDS)


async def _upgrade(store: Store) -> None:
    """Finish what a migration began, before anything is served or any other work is resumed."""
    if pending := await store.db.run("instance/upgrades"):
        log.warning(
            "The stored runs are being counted again for this version. The server answers after that."
        )
    tenants = [tenant for tenant, _ in pending]
    while pending:
        for tenant, upgrade_id in pending:
            await _resume(store, tenant, [upgrade_id])
        pending = await store.db.run("instance/upgrades")
    for tenant in tenants:
        await _resume(store, tenant, [])  # Begin the review that the upgrade postponed.


async def finish_pending(store: Store, tenant: str) -> None:
    """Review the tenant if that is due, and return when none of its resumable work is left."""
    await _resume(store, tenant, [])
    while pending := await store.db.run(
        "rows/pending", tenant=tenant, excludedTenants=[], limit=_ROWS_PER_WRITE
    ):
        await _resume(store, tenant, [row_id for _, row_id in pending])


async def _resume(store: Store, tenant: str, ids: list[str]) -> None:
    async def resume(writes: Writes) -> None:
        write = writes[tenant]
        for row_id in ids:
            if (row := write.rows.get(row_id)) and row.pending:
                write.resume(row)

    await store.writer.update_if_present(tenant, resume, ids)


class _Resumer:
    """Resumes unfinished work. An org whose work fails is skipped for a while, so that it blocks no other."""

    def __init__(self) -> None:
        self._failed_at: dict[str, float] = {}

    async def resume_all(self, store: Store) -> bool:
        self._failed_at = {t: at for t, at in self._failed_at.items() if at > monotonic() - _RETRY_SECONDS}
        today, failed = day_of(store.clock()), list(self._failed_at)
        due: dict[str, list[str]] = {
            t: []
            for t, tenant_cache in store.index.tenants.items()
            if t not in failed and review_due(tenant_cache, today)
        }
        pending = await store.db.run(
            "rows/pending", tenant=None, excludedTenants=failed, limit=_ROWS_PER_WRITE
        )
        for tenant, row_id in pending:
            due.setdefault(tenant, []).append(row_id)
        for tenant, ids in due.items():
            try:
                await _resume(store, tenant, ids)
            except Unavailable:
                raise
            except Exception:
                log.exception("Unfinished work failed, and will be tried again")
                self._failed_at[tenant] = monotonic()
        return bool(pending)


async def _catch_up(store: Store) -> bool:
    """Refresh idle tenant caches, which would otherwise keep erased content in memory."""
    for tenant_cache in list(store.index.tenants.values()):
        if tenant_cache.behind:
            await tenant_cache.catch_up()
    return False


async def _report_matches(store: Store) -> bool:
    await store.meter.report()
    return False


async def _sweep(store: Store) -> bool:
    await store.index.sweep()
    return await snapshot.sweep(store.db)


async def _repeat(job: Callable[[Store], Awaitable[bool]], store: Store, stopping: asyncio.Event) -> None:
    """Run a job until the stop. It returns whether it found work: if so, it runs again without a pause."""
    while not stopping.is_set():
        try:
            if await job(store):
                continue
        except Unavailable:
            pass
        except Exception:
            log.exception("%s failed, and will be tried again", job.__name__)
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), _IDLE_SECONDS)
