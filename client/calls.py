"""What a decorated function sees of its call, and what its caller learns afterwards."""

from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from wellworn.core.errors import NotFound, WellwornError
from wellworn.inputs import Run, Verdict, as_json
from wellworn.memory import Visit
from wellworn.outbox import Parcel
from wellworn.results import Decision, Precedent, Scaffold, Seed, Zone
from wellworn.transport import finish

Source = Literal["replay", "draft", "function"]
_STORED_SECONDS = 30.0


@dataclass(frozen=True)
class Attempt:
    number: int = 1
    seed: Seed | None = None
    precedents: list[Precedent] = field(default_factory=list)
    previous: Any = None
    """What the attempt before this one returned."""
    complaint: str | None = None
    """Why the verifier refused that."""
    scaffold: Scaffold | None = None


@dataclass
class Call:
    source: Source
    decision: Decision | None
    """None where the server was not asked, or did not answer."""
    attempts: int = 0
    """How many times the function ran."""
    _visit: Visit | None = field(default=None, repr=False)
    _run: Run | None = field(default=None, repr=False)
    _parcel: Parcel | None = field(default=None, repr=False)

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
        if self._visit and self._run:
            dated = {"at": self._visit.memory.known.stamp()} | as_json(verdict)
            self._visit.post_now(replace(self._run, verdict=dated))

    def impl_id(self) -> str:
        """The id of the call's run. It blocks until the run is stored."""
        if self._visit and self._parcel:
            patient = self._visit._replace(transport=self._visit.memory.blocking, timeout=_STORED_SECONDS)
            finish(patient.stored(self._parcel))
            if self._parcel.recorded:
                return self._parcel.recorded.impl.id
        raise NotFound("This call's run is not recorded; the log says why.")


class Rejected(WellwornError):
    """The verifier refused every attempt. `value` is what the last one returned."""

    code = "REJECTED"

    def __init__(self, message: str, value: Any = None, complaints: list[str] | None = None) -> None:
        super().__init__(message)
        self.value = value
        self.complaints = complaints or []


attempt_now: ContextVar[Attempt] = ContextVar("wellworn.attempt")
last_call: ContextVar[Call] = ContextVar("wellworn.call")


def attempt() -> Attempt:
    """Inside a decorated function: the seed, scaffold and precedents, and why the attempt before was refused."""
    return attempt_now.get(None) or Attempt()


def last() -> Call:
    """How the last decorated call of this thread or task was answered."""
    if call := last_call.get(None):
        return call
    raise LookupError("No decorated function has returned in this thread or task.")
