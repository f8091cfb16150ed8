"""Records the gateway's calls in the background, in batches, from a bounded queue."""

import asyncio
import logging
import secrets
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import Context
from dataclasses import dataclass, field
from itertools import islice

from wellworn.core.errors import Unauthenticated, Unavailable, WellwornError
from wellworn.core.lazy import lazy
from wellworn.core.work import Run
from wellworn.graph.access.caller import Caller
from wellworn.graph.access.store import Store
from wellworn.graph.analytics.meter import GATEWAY_RUNS
from wellworn.graph.event_loop import TimeSlicer
from wellworn.graph.operations.gateway.lookup import acting_for
from wellworn.graph.operations.record import record

log = logging.getLogger(__name__)

MAX_CALLS = 10_000
MAX_BYTES = 64 * 2**20
_BATCH_CALLS = 64
_BATCH_BYTES = 4 * 2**20
_GATHER_SECONDS = 0.05
_RETRY_SECONDS = 1.0
_DRAIN_SECONDS = 15.0


def new_run_id() -> str:
    """A stream's headers name its run before the answer exists, so the id cannot be a digest of the run."""
    return "impl_" + secrets.token_hex(12)


@dataclass(eq=False)
class PendingCall:
    caller: Caller
    namespace: str
    run_id: str
    size: int
    """Of its request and response, in bytes."""
    build: Callable[[], Run]
    """Reads the response. It raises a WellwornError if there is nothing to learn."""
    done: asyncio.Event = field(default_factory=asyncio.Event)

    @lazy
    def run(self) -> Run | None:
        try:
            return self.build()
        except WellwornError:
            pass
        except Exception:
            log.exception("A model's response could not be read")
        return None


class Recorder:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._queue: deque[PendingCall] = deque()
        self._bytes = 0
        self._wake = asyncio.Event()
        self._closing = False
        self._overflowing = False

    def submit(self, call: PendingCall) -> None:
        if len(self._queue) >= MAX_CALLS or self._bytes + call.size > MAX_BYTES:
            if not self._overflowing:
                log.warning("The gateway's queue is full, so some calls are not recorded.")
            self._overflowing = True
            self._finish(call, "dropped")
            return
        self._queue.append(call)
        self._bytes += call.size
        self._store.pending_runs[call.run_id] = call.done
        self._wake.set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        task = asyncio.create_task(self._work(), context=Context())
        try:
            yield
        finally:
            self._closing = True
            self._wake.set()
            try:
                await asyncio.wait_for(task, _DRAIN_SECONDS)
            except TimeoutError:
                log.warning("%d of the gateway's calls were not recorded before the stop.", len(self._queue))

    async def _work(self) -> None:
        while self._queue or not self._closing:
            if not self._queue:
                self._overflowing = False
                self._wake.clear()
                await self._wake.wait()
            if len(self._queue) < _BATCH_CALLS and not self._closing:
                await asyncio.sleep(_GATHER_SECONDS)
            try:
                for calls in await self._next_batches():
                    await self._record(calls)
            except Unavailable:
                await asyncio.sleep(_RETRY_SECONDS)
            while self._queue and self._queue[0].done.is_set():
                self._bytes -= self._queue.popleft().size

    async def _next_batches(self) -> list[list[PendingCall]]:
        """The oldest calls, with one batch for each key."""
        by_key: dict[str, list[PendingCall]] = defaultdict(list)
        size, slicer = 0, TimeSlicer()
        for call in [call for call in islice(self._queue, _BATCH_CALLS) if not call.done.is_set()]:
            if call.run is None:
                self._finish(call, "not-learned")
            else:
                by_key[call.caller.key.id].append(call)
            if (size := size + call.size) > _BATCH_BYTES:
                break
            await slicer.yield_if_due()
        return list(by_key.values())

    async def _record(self, calls: list[PendingCall]) -> None:
        caller, result = calls[0].caller, "recorded"
        try:
            await caller.renew()  # It may have been revoked while Neo4j was away.
            runs = [call.run for call in calls if call.run]
            await record(acting_for(caller), runs, [call.run_id for call in calls])
        except Unavailable:
            raise
        except Unauthenticated:
            result = "dropped"
        except Exception:
            if len(calls) > 1:  # A batch is all or nothing, and one bad run must not lose the others.
                for call in calls:
                    await self._record([call])
                return
            log.exception("A gateway call was not recorded")
            result = "dropped"
        for call in calls:
            self._finish(call, result)

    def _finish(self, call: PendingCall, result: str) -> None:
        self._store.meter.note(call.namespace, GATEWAY_RUNS, result, 0)
        self._store.pending_runs.pop(call.run_id, None)
        call.done.set()
