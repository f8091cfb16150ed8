"""One call of a decorated function: a replay, else a conclusively verified draft, else the function itself."""

import inspect
import os
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import partial
from typing import Any

from wellworn.calls import Attempt, Call, CallNotes, Rejected, Source, attempt_now, last_call
from wellworn.end_user import EndUser
from wellworn.identity import NotReusable
from wellworn.inputs import Json, Run, Usage, Verdict
from wellworn.memory import CallSession
from wellworn.results import Answer, Decision, Outcome
from wellworn.values import Inexact
from wellworn.verifier import Verifier, is_same
from wellworn.wrapped_function import WrappedFunction

DRAFTER = "wellworn-drafts"
"""The actor of a rejected draft, which the function never gave and should not lose trust for."""
_NOTHING: Any = object()


@dataclass(frozen=True)
class ReuseOptions:
    wrapped: WrappedFunction
    verifier: Verifier | None
    actor: str
    evaluator: str
    attempts: int
    development: bool
    pipeline_run: str | None
    awaiting: bool
    conclusive: bool
    max_error: float | None
    user: EndUser | None
    same: Callable[[Any, Any], bool] | None


class DecoratedCall:
    def __init__(self, options: ReuseOptions, session: CallSession, call: inspect.BoundArguments) -> None:
        self._options, self._wrapped, self._session, self._call = options, options.wrapped, session, call
        self._work: Json = None
        self._reusable = True
        self._decision: Decision | None = None
        self._refused: list[Json] = []
        self._notes = CallNotes()
        self._reported: list[Usage] = []
        """By the responses in the results. It counts only if the function noted no usage itself."""

    async def answer(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        try:
            self._work = self._wrapped.work(self._call)
        except NotReusable as error:
            self._warn(str(error))
            self._work, self._reusable = self._wrapped.unreusable_work(self._call), False
        if user := self._work and self._options.user and self._options.user.of(self._call):
            self._work = self._work | {"user": user}
        if self._reusable:
            # Only a call that is about to run the function waits for the run before it.
            unsent = self._session.unsent()
            value = await self._reuse()
            if value is _NOTHING and unsent and self._decision and await self._session.stored(unsent):
                value = await self._reuse()
            if value is not _NOTHING:
                return value
        return await self._run(args, kwargs)

    async def _reuse(self) -> Any:
        options = self._options
        self._decision = decision = await self._session.match(
            self._work, options.development, options.max_error
        )
        if decision is None:
            return _NOTHING
        source: Source = "replay" if decision.replay else "draft"
        for offer in [decision.replay] if decision.replay else decision.drafts if options.conclusive else ():
            if (fields := _as_offered(offer)) in self._refused:
                continue
            try:
                # Only a strict replay is known to be a value that the function once returned.
                value = self._wrapped.read(offer, validate=not (decision.replay and decision.level == "L1"))
            except Inexact:  # A class that this process has yet to meet, or a value that it refuses.
                continue
            verdict = await self._verdict(value)
            if verdict is None or verdict.accepted:
                await self._conclude(source, fields, [offer.id], verdict)
                return value
            self._refused.append(fields)
            await self._session.make_room()
            self._session.post(self._record(DRAFTER, fields, [offer.id], verdict))
        return _NOTHING

    async def _run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        decision = self._decision
        seed, precedents = (decision.pattern_seed, decision.precedents) if decision else (None, [])
        self._notes.scaffold = decision.scaffold if decision else None
        complaints: list[str] = []
        value = verdict = None
        while len(complaints) < self._options.attempts:
            number = len(complaints) + 1
            token = attempt_now.set(
                Attempt(number, seed, precedents, value, complaints[-1] if complaints else None, self._notes)
            )
            try:
                value = self._wrapped.function(*args, **kwargs)
                if self._options.awaiting:
                    value = await value
            finally:
                attempt_now.reset(token)
            fields = self._written(value)  # Before the verifier can change it.
            verdict = await self._verdict(value)
            if verdict is None or verdict.accepted:
                break
            complaints.append(verdict.reason or "")
        await self._conclude("function", fields, await self._followed(), verdict, number)
        if verdict and not verdict.accepted:
            times = "its one attempt" if number == 1 else f"all {number} attempts"
            message = f"{verdict.evaluator} refused {times} of {self._wrapped.name}: {verdict.reason}"
            raise Rejected(message, value, complaints)
        return value

    async def _followed(self) -> list[str]:
        """The ids of the decision and the scaffold that the function's own run descends from."""
        decision, saw_scaffold = self._decision, self._notes.saw_scaffold
        if decision and not self._reusable:
            # The run is recorded as other work than was matched, and an id holds only for its own work.
            seeded = decision.pattern_seed or decision.scaffold
            decision = (
                await self._session.match(self._work, self._options.development, None) if seeded else None
            )
        if decision is None or decision.replay:  # A replay's id is its decision's too, and this is no copy.
            return []
        return [decision.id, decision.scaffold.id] if decision.scaffold and saw_scaffold else [decision.id]

    async def _verdict(self, value: Any) -> Verdict | None:
        options = self._options
        if options.verifier is None:
            return None
        complaint = await options.verifier.complaint(value, self._call, awaiting=options.awaiting)
        return Verdict(options.evaluator, complaint is None, complaint, conclusive=options.conclusive or None)

    def _written(self, value: Any) -> Json:
        """The result as the fields of a run, or None if it cannot be recorded."""
        if self._work is None:
            return None
        try:
            if self._reusable:
                self._wrapped.require_unchanged(self._call, self._work)
        except NotReusable as error:
            self._warn(str(error))
            self._work, self._reusable = self._wrapped.unreusable_work(self._call, self._work), False
        try:
            fields, usage = self._wrapped.written(value, self._work)
        except NotReusable as error:
            self._warn(str(error))
            return None
        self._reported += [usage] if usage else []
        return fields

    async def _conclude(
        self, source: Source, fields: Json, followed: list[str], verdict: Verdict | None, attempts: int = 0
    ) -> None:
        call = Call(source, self._decision, attempts, self._session)
        if fields:
            options, ran = self._options, source == "function"
            made = fields | {
                "attempts": attempts or None,
                "usage": _total(self._notes.usage or self._reported),
            }
            call._run = self._record(options.actor, made, followed, verdict)
            await self._session.make_room()
            call._pending = self._session.post(
                call._run,
                evidence=source != "replay" and bool(verdict or options.max_error),
                audit=self._decision is not None and self._decision.audit,
                same=partial(self._same, fields) if options.same and ran else None,
            )
        last_call.set(call)

    def _same(self, fields: Json, withheld: Answer) -> bool:
        """It runs in the background, so it gets a copy of the result, which the caller may have changed."""
        own = Answer(complete=True, steps=[], **{"output": None, "files": []} | fields)
        read = partial(self._wrapped.read, validate=False)
        return self._options.same is not None and is_same(self._options.same, read(withheld), read(own))

    def _record(self, actor: str, fields: Json, followed: list[str], verdict: Verdict | None) -> Run:
        """On a thread of its own, or a repeat would be a duplicate and never evidence."""
        thread, pipeline_run = os.urandom(16).hex(), self._options.pipeline_run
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
        self._session.memory.warn_once(f"{self._wrapped.name} {message}")


def _as_offered(outcome: Outcome) -> Json:
    return {name: outcome.to_json()[name] for name in ("output", "files")}


def _total(spent: list[Usage]) -> Usage | None:
    return Usage(*map(sum, zip(*map(astuple, spent), strict=True))) if spent else None
