"""Match and record for the decorator and threads, with short timeouts and a backoff during outages."""

import os
import threading
import time
from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from wellworn.clients import AsyncClient, Client
from wellworn.connection import encoding
from wellworn.connection.operations import Operations
from wellworn.connection.requester import Requester, ServerState
from wellworn.connection.transport import AsyncTransport, SyncTransport, Transport
from wellworn.core.errors import BadInput, Forbidden, TooLarge, Unauthenticated, WellwornError
from wellworn.inputs import Json, Run
from wellworn.recording.outbox import OUTAGE, OUTAGE_NOTE, Outbox, PendingRun, log
from wellworn.results import Decision, WithheldAnswer

TIMEOUT_SECONDS = 2.0
_WRITE_SECONDS = 30.0
_WRITE_SECONDS_IN_OUTAGE = 5.0
"""Shorter, so that a server that hangs does not keep a process from ending."""
_TIMEOUTS_FOR_FIRST_WRITE = 10
"""A database that has just started takes seconds over its first write."""
_MAX_BACKOFF_SECONDS = 30
_POLL_SECONDS = 0.002
_DEFAULT_ASYNC_TRANSPORT = AsyncTransport()
"""For async functions without an async client. It is never dropped: only its event loop can close it."""


class SharedSession:
    """What all the functions and threads that use one client share, within one process."""

    def __init__(self, server: ServerState, transport: Transport) -> None:
        self.server = server
        self.sync_transport = transport if isinstance(transport, SyncTransport) else SyncTransport()
        self.async_transport = (
            transport if isinstance(transport, AsyncTransport) else _DEFAULT_ASYNC_TRANSPORT
        )
        self._writer = Requester(server, self.sync_transport, _WRITE_SECONDS)
        self.outbox = Outbox(self._writer, self.warn_once)
        self.evidence: dict[str, PendingRun] = {}
        """By topic, the newest run that may let the next call be answered."""
        self.invalidating_runs: dict[str, PendingRun] = {}
        """By topic, the newest run that may stop an answer being reused: a rejection, or the answer to an audit."""
        self.backoff_until = 0.0
        self.waited = False
        self._backoff = 0
        self._warned: dict[str, object] = {}

    def warn_once(self, message: str, about: str | None = None) -> None:
        if self._warned.setdefault(about or message, mine := object()) is mine:
            log.warning("%s", message)

    def note_outage(self, error: WellwornError) -> None:
        """Send no matches for a while, so that not every call waits for the timeout."""
        if (now := time.monotonic()) >= self.backoff_until:
            self._backoff = min(self._backoff * 2 or 1, _MAX_BACKOFF_SECONDS)
            self.backoff_until = now + self._backoff
        self._writer.timeout = _WRITE_SECONDS_IN_OUTAGE
        self.warn_once(f"{error} {OUTAGE_NOTE}", OUTAGE)

    def note_answer(self) -> None:
        self._backoff, self._writer.timeout = 0, _WRITE_SECONDS
        if not self.outbox.failures:
            self._warned.pop(OUTAGE, None)

    def flush(self, seconds: float) -> bool:
        deadline, failures = time.monotonic() + seconds, self.outbox.failures
        last = self.outbox.newest()
        while last and not last.done and self.outbox.failures <= failures and time.monotonic() < deadline:
            self.outbox.wake()
            time.sleep(_POLL_SECONDS)
        if self.outbox.refusals:
            raise self.outbox.refusals.popitem()[1]
        return not last or last.done


class CallSession(NamedTuple):
    """One call's or thread's use of a shared session. `topic` names the function or node type, and its namespace."""

    shared: SharedSession
    transport: Transport
    topic: str
    timeout: float

    async def match(self, work: Json, development: bool, max_error: float | None) -> Decision | None:
        """None if the server is unavailable, or the work is too large."""
        shared = self.shared
        if refusal := shared.outbox.refusals.pop(self.topic, None):
            raise refusal
        if time.monotonic() < shared.backoff_until:
            return None
        # An answer that this process rejected must not be reused while the rejection is still unsent.
        invalidating = shared.invalidating_runs.get(self.topic)
        if invalidating and not await self.wait_until_stored(invalidating):
            return None
        try:
            requester = Requester(shared.server, self.transport, self.timeout)
            decision = await Operations(requester).match(work, development=development, max_error=max_error)
        except (Unauthenticated, Forbidden, BadInput):
            raise
        except TooLarge as error:
            shared.warn_once(f"{self.topic} runs without Wellworn: {error}", f"large {self.topic}")
        except WellwornError as error:
            shared.note_outage(error)
        else:
            shared.note_answer()
            return decision
        return None

    def unsent_evidence(self) -> PendingRun | None:
        """The newest run of this topic that is evidence, if the server has yet to store it."""
        pending = self.shared.evidence.get(self.topic)
        return pending if pending and not pending.done else None

    async def wait_until_stored(self, pending: PendingRun) -> bool:
        return await self._wait(lambda: pending.done)

    async def wait_for_room(self) -> None:
        outbox = self.shared.outbox
        if outbox.full:
            await self._wait(lambda: not outbox.full)

    def post(
        self,
        run: Run,
        *,
        evidence: bool = False,
        audit: bool = False,
        same: Callable[[WithheldAnswer], bool] | None = None,
    ) -> PendingRun | None:
        """Send a run in the background. Later calls wait for it if it is `evidence`, an audit or rejected."""
        fields = run.to_json()
        try:
            pending = PendingRun(encoding.encode(fields, "run"), self.topic, same)
        except WellwornError as error:
            self.shared.outbox.warn_refused(self.topic, error)
            return None
        self.shared.outbox.post(pending)
        invalidates = audit or not fields.get("verdict", {}).get("accepted", True)
        if invalidates or evidence:
            (self.shared.invalidating_runs if invalidates else self.shared.evidence)[self.topic] = pending
            self.shared.outbox.wake()
        return pending

    async def _wait(self, ready: Callable[[], bool]) -> bool:
        """Wait until `ready`. Give up at the timeout, or as soon as the outbox fails to send."""
        shared, outbox = self.shared, self.shared.outbox
        first = not (outbox.answered or shared.waited)
        deadline = time.monotonic() + self.timeout * (_TIMEOUTS_FOR_FIRST_WRITE if first else 1)
        while not ready():
            outbox.wake()
            if outbox.failures or time.monotonic() > deadline:
                shared.waited = True
                return False
            await self.transport.sleep(_POLL_SECONDS)
        return True


_by_client: WeakKeyDictionary[Client | AsyncClient, SharedSession] = WeakKeyDictionary()
_defaults: dict[tuple[str | None, ...], Client] = {}
_lock = threading.Lock()


def open_session(
    client: Client | AsyncClient | None, topic: str, timeout: float, *, is_async_call: bool
) -> CallSession:
    if client is None:
        settings = tuple(map(os.environ.get, ("WELLWORN_URL", "WELLWORN_API_KEY", "WELLWORN_HOME")))
        client = _defaults.get(settings) or _defaults.setdefault(settings, Client())
    with _lock:
        if (shared := _by_client.get(client)) is None:
            shared = _by_client[client] = SharedSession(client._requester.server, client._requester.transport)
    return CallSession(
        shared, shared.async_transport if is_async_call else shared.sync_transport, topic, timeout
    )


def flush(timeout: float = 30.0) -> bool:
    """Wait until every run so far is sent, and say whether it was. A process does this as it ends."""
    deadline = time.monotonic() + timeout
    with _lock:
        sessions = list(_by_client.values())
    sent = [shared.flush(deadline - time.monotonic()) for shared in sessions]
    return all(sent)


def _reset_after_fork() -> None:
    """The parent sends the queued runs, and its locks may have been held at the fork."""
    global _lock
    _lock = threading.Lock()
    _by_client.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_after_fork)
