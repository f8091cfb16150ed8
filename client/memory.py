"""The server as the decorator and threads use it: it may be away, and nobody waits long for it."""

import os
import threading
import time
from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from wellworn import wire
from wellworn.clients import AsyncClient, Client
from wellworn.core.errors import BadInput, Forbidden, TooLarge, Unauthenticated, WellwornError
from wellworn.inputs import Json, Run
from wellworn.link import Knowledge, Link
from wellworn.operations import Operations
from wellworn.outbox import GOING_ON, OUTAGE, Outbox, PendingRun, log
from wellworn.results import Decision, WithheldAnswer
from wellworn.transport import Awaiting, Blocking, Transport

TIMEOUT_SECONDS = 2.0
_WRITE_SECONDS = 30.0
_WRITE_SECONDS_IN_OUTAGE = 5.0
"""Shorter, so that a server that hangs does not keep a process from ending."""
_TIMEOUTS_FOR_FIRST_WRITE = 10
"""A database that has just started takes seconds over its first write."""
_LONGEST_REST_SECONDS = 30
_GLANCE_SECONDS = 0.002
_AWAITING = Awaiting()
"""For async functions without an async client. It lasts, since only its event loop can close it."""


class Memory:
    """What all the functions and threads that use one client share, within one process."""

    def __init__(self, known: Knowledge, transport: Transport) -> None:
        self.known = known
        self.blocking = transport if isinstance(transport, Blocking) else Blocking()
        self.awaiting = transport if isinstance(transport, Awaiting) else _AWAITING
        self._writing = Link(known, self.blocking, _WRITE_SECONDS)
        self.outbox = Outbox(self._writing, self.warn_once)
        self.evidence: dict[str, PendingRun] = {}
        """By topic, the newest run that may let the next call be answered."""
        self.objections: dict[str, PendingRun] = {}
        """By topic, the newest run that may take an answer away: a rejection, or the answer to an audit."""
        self.resting_until = 0.0
        self.waited = False
        self._rest = 0
        self._warned: dict[str, object] = {}

    def warn_once(self, message: str, about: str | None = None) -> None:
        if self._warned.setdefault(about or message, mine := object()) is mine:
            log.warning("%s", message)

    def note_outage(self, error: WellwornError) -> None:
        """Leave the server alone for a while, so that not every call pays the timeout."""
        if (now := time.monotonic()) >= self.resting_until:
            self._rest = min(self._rest * 2 or 1, _LONGEST_REST_SECONDS)
            self.resting_until = now + self._rest
        self._writing.timeout = _WRITE_SECONDS_IN_OUTAGE
        self.warn_once(f"{error} {GOING_ON}", OUTAGE)

    def note_answer(self) -> None:
        self._rest, self._writing.timeout = 0, _WRITE_SECONDS
        if not self.outbox.failures:
            self._warned.pop(OUTAGE, None)

    def flush(self, seconds: float) -> bool:
        deadline, failures = time.monotonic() + seconds, self.outbox.failures
        last = self.outbox.newest()
        while last and not last.done and self.outbox.failures <= failures and time.monotonic() < deadline:
            self.outbox.hurry()
            time.sleep(_GLANCE_SECONDS)
        if self.outbox.refusals:
            raise self.outbox.refusals.popitem()[1]
        return not last or last.done


class CallSession(NamedTuple):
    """One call's or thread's dealings with a memory."""

    memory: Memory
    transport: Transport
    topic: str
    timeout: float

    async def match(self, work: Json, development: bool, max_error: float | None) -> Decision | None:
        """None where the server is away, or cannot take this work."""
        memory = self.memory
        if refusal := memory.outbox.refusals.pop(self.topic, None):
            raise refusal
        if time.monotonic() < memory.resting_until:
            return None
        # What was rejected or contradicted here must not come back, even while that run is still on its way.
        objection = memory.objections.get(self.topic)
        if objection and not await self.stored(objection):
            return None
        try:
            link = Link(memory.known, self.transport, self.timeout)
            decision = await Operations(link).match(work, development=development, max_error=max_error)
        except (Unauthenticated, Forbidden, BadInput):
            raise
        except TooLarge as error:
            memory.warn_once(f"{self.topic} runs without Wellworn: {error}", f"large {self.topic}")
        except WellwornError as error:
            memory.note_outage(error)
        else:
            memory.note_answer()
            return decision
        return None

    def unsent(self) -> PendingRun | None:
        """The newest run of this topic that is evidence, if the server has yet to store it."""
        pending = self.memory.evidence.get(self.topic)
        return pending if pending and not pending.done else None

    async def stored(self, pending: PendingRun) -> bool:
        return await self._wait(lambda: pending.done)

    async def make_room(self) -> None:
        outbox = self.memory.outbox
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
            pending = PendingRun(wire.encode(fields, "run"), self.topic, same)
        except WellwornError as error:
            self.memory.outbox.warn_refused(self.topic, error)
            return None
        self.memory.outbox.post(pending)
        objects = audit or not fields.get("verdict", {}).get("accepted", True)
        if objects or evidence:
            (self.memory.objections if objects else self.memory.evidence)[self.topic] = pending
            self.memory.outbox.hurry()
        return pending

    async def _wait(self, ready: Callable[[], bool]) -> bool:
        """Wait for the outbox, but only while it is getting somewhere."""
        memory, outbox = self.memory, self.memory.outbox
        first = not (outbox.answered or memory.waited)
        deadline = time.monotonic() + self.timeout * (_TIMEOUTS_FOR_FIRST_WRITE if first else 1)
        while not ready():
            outbox.hurry()
            if outbox.failures or time.monotonic() > deadline:
                memory.waited = True
                return False
            await self.transport.sleep(_GLANCE_SECONDS)
        return True


_by_client: WeakKeyDictionary[Client | AsyncClient, Memory] = WeakKeyDictionary()
_defaults: dict[tuple[str | None, ...], Client] = {}
_lock = threading.Lock()


def open_session(
    client: Client | AsyncClient | None, topic: str, timeout: float, *, awaiting: bool
) -> CallSession:
    if client is None:
        settings = tuple(map(os.environ.get, ("WELLWORN_URL", "WELLWORN_API_KEY", "WELLWORN_HOME")))
        client = _defaults.get(settings) or _defaults.setdefault(settings, Client())
    with _lock:
        if (memory := _by_client.get(client)) is None:
            memory = _by_client[client] = Memory(client._link.known, client._link.transport)
    return CallSession(memory, memory.awaiting if awaiting else memory.blocking, topic, timeout)


def flush(timeout: float = 30.0) -> bool:
    """Wait until every run so far is sent, and say whether it was. A process does this as it ends."""
    deadline = time.monotonic() + timeout
    with _lock:
        memories = list(_by_client.values())
    sent = [memory.flush(deadline - time.monotonic()) for memory in memories]
    return all(sent)


def _start_afresh() -> None:
    """The parent sends the runs that wait, and its locks may have been held."""
    global _lock
    _lock = threading.Lock()
    _by_client.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
