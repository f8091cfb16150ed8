"""One call of a decorated function: a replay, else a verified draft, else the function itself."""

import inspect
import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from wellworn.calls import Attempt, Call, Rejected, Source, attempt_now, last_call
from wellworn.inputs import Json, Run, Verdict
from wellworn.memory import Visit
from wellworn.results import Decision, Outcome
from wellworn.subject import Subject
from wellworn.values import Inexact
from wellworn.verifier import Verifier

DRAFTER = "wellworn-drafts"
"""The actor of a rejected draft, which the function never gave and should not lose trust for."""
_NOTHING: Any = object()


@dataclass(frozen=True)
class Terms:
    subject: Subject
    verifier: Verifier | None
    actor: str
    evaluator: str
    attempts: int
    development: bool
    pipeline_run: str | None
    awaiting: bool


class Answering:
    def __init__(self, terms: Terms, visit: Visit, call: inspect.BoundArguments) -> None:
        self._terms, self._subject, self._visit, self._call = terms, terms.subject, visit, call
        self._work: Json = None
        self._decision: Decision | None = None
        self._refused: list[Json] = []

    async def answer(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        try:
            self._work = self._subject.work(self._call)
        except Inexact as error:
            self._warn(
                f"runs without Wellworn, which cannot represent {error}. "
                "If that has no bearing on the result, name it in `ignore`."
            )
        else:
            # Only a call that is about to run the function waits for the run before it.
            unsent = self._visit.unsent()
            value = await self._reuse()
            if value is _NOTHING and unsent and self._decision and await self._visit.stored(unsent):
                value = await self._reuse()
            if value is not _NOTHING:
                return value
        return await self._run(args, kwargs)

    async def _reuse(self) -> Any:
        self._decision = decision = await self._visit.match(self._work, self._terms.development)
        if decision is None:
            return _NOTHING
        if replay := decision.replay:
            with suppress(Inexact):  # A class that this process has yet to meet.
                value = self._subject.read(replay, validate=False)
                await self._conclude("replay", _as_offered(replay), [replay.id], None)
                return value
        for draft in decision.drafts if self._terms.verifier else ():
            if (fields := _as_offered(draft)) in self._refused:
                continue
            try:
                value = self._subject.read(draft, validate=True)
            except Inexact:
                continue
            verdict = await self._verdict(value)
            if verdict and verdict.accepted:
                await self._conclude("draft", fields, [draft.id], verdict)
                return value
            self._refused.append(fields)
            await self._visit.post(self._record(DRAFTER, fields, [draft.id], verdict))
        return _NOTHING

    async def _run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        decision = self._decision
        seed, precedents = (decision.pattern_seed, decision.precedents) if decision else (None, [])
        scaffold = decision.scaffold if decision else None
        complaints: list[str] = []
        value = verdict = None
        while len(complaints) < self._terms.attempts:
            number = len(complaints) + 1
            token = attempt_now.set(
                Attempt(number, seed, precedents, value, complaints[-1] if complaints else None, scaffold)
            )
            try:
                value = self._subject.function(*args, **kwargs)
                if self._terms.awaiting:
                    value = await value
            finally:
                attempt_now.reset(token)
            fields = self._written(value)  # Before the verifier can change it.
            verdict = await self._verdict(value)
            if verdict is None or verdict.accepted:
                break
            complaints.append(verdict.reason or "")
        # An audit's id is its draft's, and a refused one has been counted already.
        counted = decision is None or (decision.audit and self._refused)
        followed = [decision.id] if decision and not counted else []
        await self._conclude(
            "function", fields, followed + ([scaffold.id] if scaffold else []), verdict, number
        )
        if verdict and not verdict.accepted:
            times = "its one attempt" if number == 1 else f"all {number} attempts"
            message = f"{verdict.evaluator} refused {times} of {self._subject.name}: {verdict.reason}"
            raise Rejected(message, value, complaints)
        return value

    async def _verdict(self, value: Any) -> Verdict | None:
        terms = self._terms
        if terms.verifier is None:
            return None
        complaint = await terms.verifier.complaint(value, self._call, awaiting=terms.awaiting)
        return Verdict(terms.evaluator, complaint is None, complaint)

    def _written(self, value: Any) -> Json:
        try:
            return self._work and self._subject.written(value)
        except Inexact as error:
            self._warn(f"is not recorded, since its result holds {error}, which Wellworn cannot represent.")
            return None

    async def _conclude(
        self, source: Source, fields: Json, followed: list[str], verdict: Verdict | None, attempts: int = 0
    ) -> None:
        call = Call(source, self._decision, attempts, self._visit)
        if fields:
            call._run = self._record(
                self._terms.actor, fields | {"attempts": attempts or None}, followed, verdict
            )
            call._parcel = await self._visit.post(call._run)
        last_call.set(call)

    def _record(self, actor: str, fields: Json, followed: list[str], verdict: Verdict | None) -> Run:
        """On a thread of its own, or a repeat would be a duplicate and never evidence."""
        thread, pipeline_run = os.urandom(16).hex(), self._terms.pipeline_run
        return Run(
            self._work,
            actor,
            thread=thread,
            pipeline_run=pipeline_run,
            followed=followed,
            verdict=verdict,
            **fields,
        )

    def _warn(self, message: str) -> None:
        self._visit.memory.warn_once(f"{self._subject.name} {message}")


def _as_offered(outcome: Outcome) -> Json:
    return {name: outcome.to_json()[name] for name in ("output", "files")}
