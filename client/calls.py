"""What a decorated function sees of its call, and what its caller learns afterwards."""

from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from wellworn.connection.transport import run_sync
from wellworn.core.errors import NotFound, WellwornError
from wellworn.inputs import Run, Usage, Verdict, as_json
from wellworn.recording.outbox import PendingRun
from wellworn.recording.session import CallSession
from wellworn.results import Decision, Precedent, Scaffold, Seed, Zone

AnswerSource = Literal["replay", "draft", "function"]
_STORE_TIMEOUT_SECONDS = 30.0


@dataclass
class CallState:
    """What the attempts of one call share."""

    scaffold: Scaffold | None = None
    saw_scaffold: bool = False
    usage: list[Usage] = field(default_factory=list)


@dataclass(frozen=True)
class Attempt:
    number: int = 1
    seed: Seed | None = None
    precedents: list[Precedent] = field(default_factory=list)
    previous: Any = None
    """What the attempt before this one returned."""
    complaint: str | None = None
    """Why the verifier refused that."""
    _state: CallState = field(default_factory=CallState, repr=False, compare=False)

    @property
    def scaffold(self) -> Scaffold | None:
        """Whole files to start from. A run descends from them only if the function asked for them."""
        self._state.saw_scaffold = True
        return self._state.scaffold

    def add_usage(self, input_tokens: int = 0, output_tokens: int = 0, cost: float = 0.0) -> None:
        """Note what a model call took, so that the analytics can say what was spent and saved."""
        self._state.usage.append(Usage(input_tokens, output_tokens, cost))


@dataclass
class Call:
    source: AnswerSource
    decision: Decision | None
    """None where the server was not asked, or did not answer."""
    attempts: int = 0
    """How many times the function ran."""
    _session: CallSession | None = field(default=None, repr=False)
    _run: Run | None = field(default=None, repr=False)
    _pending: PendingRun | None = field(default=None, repr=False)

    @property
    def zone(self) -> Zone | None:
        return self.decision.zone if self.decision else None

    @property
    def reason(self) -> str:
        return self.decision.reason if self.decision else "Wellworn gave no decision; the log says why."

    @property
    def lacking(self) -> list[str]:
        """What still keeps this work from replaying."""
        return self.decision.lacking if self.decision else []

    def judge(self, verdict: Verdict) -> None:
        """Accept or reject what the call returned, in the background."""
        if self._session and self._run:
            dated = {"at": self._session.shared.server.timestamp()} | as_json(verdict)
            self._session.post(replace(self._run, verdict=dated), evidence=True)

    def impl_id(self) -> str:
        """The id of the call's run. It blocks until the run is stored."""
        if self._session and self._pending:
            session = self._session._replace(
                transport=self._session.shared.sync_transport, timeout=_STORE_TIMEOUT_SECONDS
            )
            run_sync(session.wait_until_stored(self._pending))
            if self._pending.recorded:
                return self._pending.recorded.impl.id
        raise NotFound("This call's run is not recorded; the log says why.")


class Rejected(WellwornError):
    """The verifier refused every attempt. `value` is what the last one returned."""

    code = "REJECTED"

    def __init__(self, message: str, value: Any = None, complaints: list[str] | None = None) -> None:
        super().__init__(message)
        self.value = value
        self.complaints = complaints or []


current_attempt: ContextVar[Attempt] = ContextVar("wellworn.attempt")
last_call: ContextVar[Call] = ContextVar("wellworn.call")


def attempt() -> Attempt:
    """Inside a decorated function: the seed, scaffold and precedents, and why the attempt before was refused."""
    return current_attempt.get(None) or Attempt()


def last() -> Call:
    """How the last decorated call of this thread or task was answered."""
    if call := last_call.get(None):
        return call
    raise LookupError("No decorated function has returned in this thread or task.")
