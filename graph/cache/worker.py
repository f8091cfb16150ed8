"""A worker's cache of all tenants, kept current by polling their revisions.

Each poll gives the worker a lease: it may answer from memory for `LEASE_SECONDS` after sending the poll. A
write that withdraws something waits for other workers' leases to expire before it returns, so that no worker
serves the old data afterwards.
"""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from time import monotonic

from wellworn.core.errors import Unavailable
from wellworn.core.namespace import ROOT
from wellworn.graph.cache.one_offs import fair_share
from wellworn.graph.cache.templates import TemplateCache
from wellworn.graph.cache.tenant import TenantCache
from wellworn.graph.database.connection import WRITE_SECONDS, Database

log = logging.getLogger(__name__)

LEASE_SECONDS = 1.0
POLL_SECONDS = 0.25
_REGISTERED_SECONDS = 8.0
_POLL_TIMEOUT_SECONDS = 15.0
"""How long a poll waits for a slow Neo4j. The watchdog gives up sooner if Neo4j does not answer at all."""
_SWEEP_SECONDS = 30.0
_IDLE_SECONDS = 3600.0
_MAX_PARTITIONS = 20_000
_ONE_OFF_SHARE = 0.4


class WorkerCache:
    def __init__(self, db: Database, max_rows: int) -> None:
        self.root = TenantCache(db, ROOT, None)
        self.tenants = {ROOT: self.root}
        self._db = db
        self.max_rows = max_rows
        self.one_off_limit = int(max_rows * _ONE_OFF_SHARE)
        """What the one-offs of any one scope may weigh."""
        self.worker_id = f"worker:{secrets.token_hex(8)}"
        self._registered: set[str] = set()
        self._registered_until = 0.0
        self._sweep_at = 0.0
        self._polled_at = float("-inf")
        self._failed_at, self._failure = float("-inf"), ""
        self._polling = asyncio.Lock()

    @property
    def leased(self) -> bool:
        return monotonic() < min(self._polled_at + LEASE_SECONDS, self._registered_until)

    @property
    def seconds_since_poll(self) -> float:
        return monotonic() - self._polled_at

    async def tenant_cache(self, tenant: str, at_least: int = 0) -> TenantCache:
        """Return a tenant's cache, up to date with the last poll.

        Poll first if it is older than revision `at_least`.
        """
        tenant_cache = self._get_or_create(tenant)
        asked_at = tenant_cache.used_at
        if tenant_cache.revision < 0 or tenant not in self._registered or at_least > tenant_cache.target:
            await self.poll()
        # A poll sent after this call began is recent enough even if its lease has expired. Otherwise a slow
        # Neo4j would block every request.
        if self._polled_at <= asked_at and not self.leased:
            await self.poll()
        while tenant_cache.behind or self.root.behind:
            for stale in (self.root, tenant_cache):
                if stale.behind:
                    await stale.catch_up()
        return tenant_cache

    @asynccontextmanager
    async def locked_tenant(self, tenant: str, revision: int) -> AsyncIterator[TenantCache]:
        """Yield a fully current tenant cache, for a write that holds the tenant's lock and will commit
        `revision`.
        """
        tenant_cache = self._get_or_create(tenant)
        tenant_cache.locks += 1
        try:
            if tenant_cache.revision >= revision:
                await tenant_cache.rewind(revision - 1)
            tenant_cache.target = max(tenant_cache.target, revision - 1)
            await tenant_cache.catch_up(locked=True)
            if tenant_cache is not self.root:
                await self.tenant_cache(ROOT)
            yield tenant_cache
        finally:
            tenant_cache.locks -= 1

    def _get_or_create(self, tenant: str) -> TenantCache:
        tenant_cache = self.tenants.get(tenant) or self.tenants.setdefault(
            tenant, TenantCache(self._db, tenant, self.root)
        )
        tenant_cache.used_at = monotonic()
        return tenant_cache

    async def poll(self, patience: float | None = None) -> None:
        """Read every cached tenant's revision, which renews the lease. Concurrent callers share one poll."""
        asked_at = monotonic()
        try:
            async with asyncio.timeout(patience or _POLL_TIMEOUT_SECONDS), self._polling:
                if self._polled_at > asked_at:
                    return
                # Waiting callers share a failure too, or each would wait for the timeouts of all before it.
                if self._failed_at > asked_at:
                    raise Unavailable(self._failure)
                try:
                    await self._poll()
                except Unavailable as error:
                    self._failed_at, self._failure = monotonic(), str(error)
                    raise
        except TimeoutError:
            raise Unavailable("Neo4j does not answer. Try again shortly.") from None

    async def _poll(self) -> None:
        # The lease runs from when the poll was sent: a slow answer must not lengthen it.
        sent_at, tenants = monotonic(), dict(self.tenants)
        if (
            sent_at > self._registered_until - _REGISTERED_SECONDS / 2
            or not tenants.keys() <= self._registered
        ):
            await self._register(list(tenants), _REGISTERED_SECONDS)
            if sent_at > self._registered_until:
                self._sweep_at = sent_at + _SWEEP_SECONDS
            self._registered, self._registered_until = set(tenants), sent_at + _REGISTERED_SECONDS
        # During an org's first write, its revision is not yet visible to a poll. Do not mistake that for an
        # erasure.
        reached = {
            tenant: (tenant_cache.revision, tenant_cache.target > 0 and not tenant_cache.locks)
            for tenant, tenant_cache in tenants.items()
        }
        revisions = dict(await self._db.run("changes/poll", tenants=list(tenants)))
        for tenant, tenant_cache in tenants.items():
            revision, (held, known) = revisions.get(tenant, 0), reached[tenant]
            if revision < held:
                await tenant_cache.rewind(revision)
            tenant_cache.polled(revision, sent_at)
            if known and not (revision or tenant_cache.locks) and tenant != ROOT:  # It was erased.
                self.tenants.pop(tenant, None)
                tenant_cache.parts = {}
        self._polled_at = sent_at

    async def _register(self, tenants: list[str], seconds: float) -> None:
        """Register this worker for these tenants.

        Do so before serving them: writers wait only for registered workers.
        """
        millis = int(seconds * 1000)
        await self._db.transact(
            lambda tx: tx.run("workers/register", id=self.worker_id, tenants=tenants, millis=millis)
        )

    async def wait_for_other_workers(self, tenants: Sequence[str]) -> None:
        """Call after a commit. Returns once no other worker can still serve what that commit withdrew."""
        committed_at = monotonic()
        if await self._db.run("workers/others", id=self.worker_id, tenants=tenants):
            await asyncio.sleep(committed_at + LEASE_SECONDS + POLL_SECONDS - monotonic())

    async def keep_current(self) -> None:
        failing = False
        while True:
            try:
                await self.poll()
            except Exception:
                if not failing:
                    log.warning("The lease was not renewed.", exc_info=True)
                failing = True
            else:
                if failing:
                    log.warning("Neo4j answers again.")
                failing = False
            self._evict()
            await asyncio.sleep(POLL_SECONDS)

    async def sweep(self) -> None:
        """Delete dead workers' nodes.

        After an outage all look dead, so they first get time to register again.
        """
        if self.leased and monotonic() > self._sweep_at:
            self._sweep_at = monotonic() + _SWEEP_SECONDS
            await self._db.run("workers/sweep")

    async def leave(self) -> None:
        self._registered_until = 0.0
        with suppress(Unavailable):
            await self._register([], 0)

    def _evict(self) -> None:
        now = monotonic()
        for tenant in [
            t
            for t, tenant_cache in self.tenants.items()
            if t != ROOT and tenant_cache.used_at < now - _IDLE_SECONDS
        ]:
            del self.tenants[tenant]
            self._registered.discard(tenant)
        held = [
            (part, tenant_cache)
            for tenant_cache in self.tenants.values()
            for part in tenant_cache.parts.values()
        ]
        one_offs = [part.one_offs.weight for part, _ in held if isinstance(part, TemplateCache)]
        self.one_off_limit = fair_share(one_offs, int(self.max_rows * _ONE_OFF_SHARE))
        rows, parts = sum(part.weight for part, _ in held), len(held)
        if rows <= self.max_rows and parts <= _MAX_PARTITIONS:
            return
        for part, tenant_cache in sorted(held, key=lambda pair: pair[0].used_at):
            # Keep recently used partitions: a write that is still running may be using them.
            if (rows <= self.max_rows and parts <= _MAX_PARTITIONS) or part.used_at > now - 2 * WRITE_SECONDS:
                break
            del tenant_cache.parts[part.name]
            rows, parts = rows - part.weight, parts - 1
