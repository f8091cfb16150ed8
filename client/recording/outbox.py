"""A queue of runs, which a background thread sends to the server in order.

The thread lives only while runs wait, and is no daemon, so a process sends them before it ends.
Unlike `atexit`, that also holds in a child of `multiprocessing`.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from wellworn.connection import encoding
from wellworn.connection.operations import Operations, record_encoded
from wellworn.connection.requester import Requester
from wellworn.connection.transport import run_sync
from wellworn.core.errors import Forbidden, Unauthenticated, Unavailable, WellwornError
from wellworn.results import Recorded, WithheldAnswer

log = logging.getLogger("wellworn")

OUTAGE = "outage"
OUTAGE_NOTE = "Work goes on without it, and runs wait to be sent."
MAX_RUNS = 10_000
MAX_BYTES = 64 * 2**20
_MAX_BATCH = 500
_LINGER_SECONDS = 0.25
"""Runs that no call waits for are collected for this long, since runs cost the server far less in a batch."""
_MAX_PAUSE_SECONDS = 10
_POLL_SECONDS = 0.1
_THREAD_NAME = "wellworn-outbox"


@dataclass(eq=False)
class PendingRun:
    run: bytes
    topic: str
    """The function or node type. If the key is refused, the next call on this topic raises the error."""
    same: Callable[[WithheldAnswer], bool] | None = None
    """Says whether an answer that was withheld from the run means the same as the run's own."""
    done: bool = False
    recorded: Recorded | None = None


class Outbox:
    def __init__(self, requester: Requester, warn: Callable[[str, str], None]) -> None:
        self._requester, self._warn = requester, warn
        self._queue: deque[PendingRun] = deque()
        self._bytes = 0
        self._lock = threading.Lock()
        self._wakeup = threading.Event()
        self._sending = False
        self._batch_size = _MAX_BATCH // 10
        self.answered = False
        self.failures = 0
        """How many sends in a row found the server unavailable."""
        self.refusals: dict[str, WellwornError] = {}

    @property
    def full(self) -> bool:
        return len(self._queue) >= MAX_RUNS or self._bytes >= MAX_BYTES

    def newest(self) -> PendingRun | None:
        with self._lock:
            return self._queue[-1] if self._queue else None

    def post(self, pending: PendingRun) -> None:
        with self._lock:
            if dropped := self.full:
                pending.done = True
            else:
                self._queue.append(pending)
                self._bytes += len(pending.run)
            idle, self._sending = not self._sending, True
        if dropped:
            self._warn(
                "Too many runs wait to be sent, so new ones are not recorded until there is room.", "full"
            )
        if idle:
            try:
                threading.Thread(target=self._drain, name=_THREAD_NAME, daemon=False).start()
            except RuntimeError:  # The interpreter is shutting down.
                self._drain()

    def warn_refused(self, topic: str, error: Exception) -> None:
        self._warn(f"A run of {topic} was not recorded: {error}", f"{type(error).__name__} {topic}")

    def wake(self) -> None:
        self._wakeup.set()

    def _drain(self) -> None:
        self._wakeup.wait(_LINGER_SECONDS)
        while batch := self._next_batch():
            try:
                self._deliver(batch)
            except Unavailable as error:
                self.failures += 1
                self._batch_size = 1  # A smaller batch may be stored in time.
                self._warn(f"{error} {OUTAGE_NOTE}", OUTAGE)
                if _process_is_ending():
                    log.warning("%d runs were not recorded: Wellworn was unavailable.", len(self._queue))
                    self._mark_done(len(self._queue))
                self._pause(min(2 ** min(self.failures - 2, 10), _MAX_PAUSE_SECONDS))
            else:
                self.answered, self.failures = True, 0
                self._batch_size = min(self._batch_size * 4, _MAX_BATCH)
                if len(self._queue) < self._batch_size:
                    self._pause(_LINGER_SECONDS)

    def _pause(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while self._queue and not _process_is_ending() and (left := until - time.monotonic()) > 0:
            if self._wakeup.wait(min(left, _POLL_SECONDS)):
                return

    def _next_batch(self) -> Sequence[PendingRun]:
        with self._lock:
            self._wakeup.clear()
            oldest = list(islice(self._queue, self._batch_size))
            self._sending = bool(oldest)
        _, fitting = next(encoding.batches([pending.run for pending in oldest]), (0, ()))
        return oldest[: len(fitting)]

    def _deliver(self, batch: Sequence[PendingRun]) -> None:
        """A batch is all or nothing, so one that is refused is split in halves until the bad run is found."""
        try:
            compare = any(pending.same for pending in batch)
            results = run_sync(
                record_encoded(self._requester, [pending.run for pending in batch], compare=compare)
            )
        except Unavailable:
            raise
        except Exception as error:
            if len(batch) > 1 and not isinstance(error, Unauthenticated):
                self._deliver(batch[: len(batch) // 2])
                self._deliver(batch[len(batch) // 2 :])
                return
            for pending in batch:
                self.warn_refused(pending.topic, error)
                if isinstance(error, Unauthenticated | Forbidden):
                    self.refusals[pending.topic] = error
        else:
            for pending, recorded in zip(batch, results, strict=False):
                pending.recorded = recorded
                self._compare(pending, recorded)
        self._mark_done(len(batch))

    def _compare(self, pending: PendingRun, recorded: Recorded) -> None:
        for withheld in recorded.withheld if pending.same else ():
            try:
                if not withheld.agreed and pending.same and pending.same(withheld):
                    run_sync(Operations(self._requester).report_same(recorded.impl.id, withheld.position))
            except Exception as error:  # The caller's own function may raise anything.
                message = f"Two answers of {pending.topic} count as different, since `same` failed: {error!r}"
                self._warn(message, f"same {pending.topic}")

    def _mark_done(self, count: int) -> None:
        with self._lock:
            for _ in range(count):
                pending = self._queue.popleft()
                self._bytes -= len(pending.run)
                pending.done = True


def _process_is_ending() -> bool:
    return not any(t.is_alive() and not t.daemon and t.name != _THREAD_NAME for t in threading.enumerate())
