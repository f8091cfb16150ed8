"""One call of a decorated function: a replay, else a conclusively verified draft, else the function itself."""

import inspect
import os
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import partial
from typing import Any

from wellworn.calls import AnswerSource, Attempt, Call, CallState, Rejected, current_attempt, last_call
from wellworn.identity.digests import NotReusable
from wellworn.inputs import Json, Run, Usage, Verdict
from wellworn.recording.session import CallSession
from wellworn.results import Answer, Decision, Outcome
from wellworn.serialization.codec import Unrepresentable
from wellworn.wrapping.end_user import EndUser
from wellworn.wrapping.verifier import Verifier, is_same
from wellworn.wrapping.wrapped_function import WrappedFunction

DRAFTER = "wellworn-drafts"
"""The actor recorded for a rejected draft, so that the function does not lose trust for it."""
_NO_ANSWER: Any = object()


@dataclass(frozen=True)
class ReuseOptions:
    wrapped: WrappedFunction
    verifier: Verifier | None
    actor: str
    evaluator: str
    attempts: int
    development: bool
    pipeline_run: str | None
    is_async_call: bool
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
        self._state = CallState()
        self._reported: list[Usage] = []
        """Usage found in the results' model responses. It counts only if the function reported none itself."""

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
            unsent = self._session.unsent_evidence()
            value = await self._reuse()
            if (
                value is _NO_ANSWER
                and unsent
                and self._decision
                and await self._session.wait_until_stored(unsent)
            ):
                value = await self._reuse()
            if value is not _NO_ANSWER:
                return value
        return await self._run(args, kwargs)

    async def _reuse(self) -> Any:
        options = self._options
        self._decision = decision = await self._session.match(
            self._work, options.development, options.max_error
        )
        if decision is None:
            return _NO_ANSWER
        source: AnswerSource = "replay" if decision.replay else "draft"
        for offer in [decision.replay] if decision.replay else decision.drafts if options.conclusive else ():
            if (fields := _run_fields(offer)) in self._refused:
                continue
            try:
                # Only a strict replay is known to be a value that the function once returned.
                value = self._wrapped.decode_result(
                    offer, validate=not (decision.replay and decision.level == "L1")
                )
            except Unrepresentable:  # Its class is not registered yet, or rejects the value.
                continue
            verdict = await self._verdict(value)
            if verdict is None or verdict.accepted:
                await self._finish_call(source, fields, [offer.id], verdict)
                return value
            self._refused.append(fields)
            await self._session.wait_for_room()
            self._session.post(self._build_run(DRAFTER, fields, [offer.id], verdict))
        return _NO_ANSWER

    async def _run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        decision = self._decision
        seed, precedents = (decision.pattern_seed, decision.precedents) if decision else (None, [])
        self._state.scaffold = decision.scaffold if decision else None
        complaints: list[str] = []
        value = verdict = None
        while len(complaints) < self._options.attempts:
            number = len(complaints) + 1
            token = current_attempt.set(
                Attempt(number, seed, precedents, value, complaints[-1] if complaints else None, self._state)
            )
            try:
                value = self._wrapped.function(*args, **kwargs)
                if self._options.is_async_call:
                    value = await value
            finally:
                current_attempt.reset(token)
            fields = self._encode_result(value)  # Before the verifier can change it.
            verdict = await self._verdict(value)
            if verdict is None or verdict.accepted:
                break
            complaints.append(verdict.reason or "")
        await self._finish_call("function", fields, await self._followed(), verdict, number)
        if verdict and not verdict.accepted:
            times = "its one attempt" if number == 1 else f"all {number} attempts"
            message = f"{verdict.evaluator} refused {times} of {self._wrapped.name}: {verdict.reason}"
            raise Rejected(message, value, complaints)
        return value

    async def _followed(self) -> list[str]:
        """The ids of the decision and the scaffold that the function's own run descends from."""
        decision, saw_scaffold = self._decision, self._state.saw_scaffold
        if decision and not self._reusable:
            # The run is recorded as other work than was matched, and an id holds only for its own work.
            seeded = decision.pattern_seed or decision.scaffold
            decision = (
                await self._session.match(self._work, self._options.development, None) if seeded else None
            )
        if decision is None or decision.replay:  # A replay shares its decision's id, and was not used.
            return []
        return [decision.id, decision.scaffold.id] if decision.scaffold and saw_scaffold else [decision.id]

    async def _verdict(self, value: Any) -> Verdict | None:
        options = self._options
        if options.verifier is None:
            return None
        complaint = await options.verifier.complaint(value, self._call, is_async_call=options.is_async_call)
        return Verdict(options.evaluator, complaint is None, complaint, conclusive=options.conclusive or None)

    def _encode_result(self, value: Any) -> Json:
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
            fields, usage = self._wrapped.encode_result(value, self._work)
        except NotReusable as error:
            self._warn(str(error))
            return None
        self._reported += [usage] if usage else []
        return fields

    async def _finish_call(
        self,
        source: AnswerSource,
        fields: Json,
        followed: list[str],
        verdict: Verdict | None,
        attempts: int = 0,
    ) -> None:
        call = Call(source, self._decision, attempts, self._session)
        if fields:
            options, ran = self._options, source == "function"
            made = fields | {
                "attempts": attempts or None,
                "usage": _total_usage(self._state.usage or self._reported),
            }
            call._run = self._build_run(options.actor, made, followed, verdict)
            await self._session.wait_for_room()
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
        read = partial(self._wrapped.decode_result, validate=False)
        return self._options.same is not None and is_same(self._options.same, read(withheld), read(own))

    def _build_run(self, actor: str, fields: Json, followed: list[str], verdict: Verdict | None) -> Run:
        """Each run gets a new thread id. Otherwise a repeated call would be a duplicate, not evidence."""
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
        self._session.shared.warn_once(f"{self._wrapped.name} {message}")


def _run_fields(outcome: Outcome) -> Json:
    return {name: outcome.to_json()[name] for name in ("output", "files")}


def _total_usage(spent: list[Usage]) -> Usage | None:
    return Usage(*map(sum, zip(*map(astuple, spent), strict=True))) if spent else None
