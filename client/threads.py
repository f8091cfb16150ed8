"""An agent's thread: its tool calls are recorded, and a proven chain is replayed through its own tools."""

import inspect
import json
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

from wellworn.calls import AnswerSource, Call
from wellworn.clients import AsyncClient, Client
from wellworn.connection import encoding
from wellworn.connection.transport import run_sync
from wellworn.core.budget import checked_budget
from wellworn.core.errors import BadInput, Conflict
from wellworn.identity.digests import NotReusable
from wellworn.inputs import Json, Primitive, Run, Step, Usage, Verdict, WorkLike, as_json
from wellworn.recording import session
from wellworn.results import Decision, Outcome, WithheldAnswer
from wellworn.serialization.codec import Codec, Unrepresentable
from wellworn.serialization.model_responses import ModelResponses
from wellworn.wrapping.verifier import checked_same, is_same

USER = "user"
_MAX_REPLAYED_STEPS = 200


@dataclass(frozen=True)
class Replayed:
    """How far a replay came. Unless it is complete, the agent takes over from the thread's steps."""

    complete: bool
    output: Any
    reason: str
    ask: str | None = None
    """What to say to the user, where the proven next step is their turn."""
    steps: Sequence[Step] = ()
    """From `next_step`: the tool calls to make now."""


def _first_call(steps: list[Step]) -> list[Step]:
    """The steps to take before asking again.

    These are the first step and those parallel to it. A read ends an outcome unless the next step is parallel.
    After any other step the thread asks again, since a tool that always returned None may now return data.
    """
    ends = (place for place, step in enumerate(steps, 1) if step.primitive != "GET" and not step.parallel)
    return steps[: next(ends, len(steps))]


class _Thread:
    _is_async: ClassVar[bool]

    def __init__(
        self,
        work: WorkLike,
        tools: Mapping[str, Callable[..., Any]] | None = None,
        *,
        actor: str,
        reads: Collection[str] = (),
        max_error: float | None = None,
        user: str | None = None,
        same: Callable[[Any, Any], bool] | None = None,
        development: bool = False,
        pipeline_run: str | None = None,
        timeout: float = session.TIMEOUT_SECONDS,
        client: Client | AsyncClient | None = None,
    ) -> None:
        """`reads` names the tools that change nothing. The others replay only where policy lists them.

        `max_error` is the error budget, and `user` the end user. `same` says whether two final answers that
        differ are both right. A thread that only uses `next_step` and `note` needs no `tools`.
        """
        if tools is not None and (unknown := sorted({*reads} - tools.keys())):
            raise BadInput(f"reads: there is no tool named {unknown[0]}", field="reads")
        self._work = json.loads(
            encoding.encode(as_json(work), "work")
        )  # A copy: the caller may change its own.
        if user is not None:
            self._work["user"] = user
        self._max_error, self._same = checked_budget(max_error), checked_same(same)
        self._audited = False
        self._tools, self._reads, self._actor = tools or {}, {*reads}, actor
        self._development, self._pipeline_run = development, pipeline_run
        topic = f"{self._work.get('nodeType')} in {self._work.get('namespace')}"
        self._session = session.open_session(client, topic, timeout, is_async_call=self._is_async)
        self._codec = Codec(whole_floats=False)
        self._encoded_steps: list[Json] | None = []
        self._followed: list[str] = []
        self._source: AnswerSource = "function"
        self._finished = False
        self.steps: list[Step] = []
        """Every step so far, replayed or not, with its result."""
        self.decision: Decision | None = None

    def user(self, said: str | None, heard: str) -> None:
        """A later turn of the user. It keeps what they were told, since "yes" means nothing without it."""
        self._add_step(Step(USER, said, heard, "GET"), self._encode(said))

    def note(self, op: str, args: Any, result: Any) -> None:
        """Note a tool call that ran elsewhere, as in your framework's own loop."""
        self._add_step(Step(op, args, result, self._primitive(op)), self._encode(args))

    @contextmanager
    def parallel(self) -> Iterator[None]:
        """The steps within this block are one model call, and their order does not matter."""
        first = len(self.steps)
        try:
            yield
        finally:
            for place in range(first, len(self.steps) - 1):
                self.steps[place].parallel = True
                if self._encoded_steps is not None:
                    self._encoded_steps[place] = self._encoded_steps[place] | {"parallel": True}

    def _primitive(self, op: str) -> Primitive:
        return "GET" if op in self._reads else "CALL"

    async def _call(self, op: str, args: dict[str, Any]) -> Any:
        if op not in self._tools:
            raise BadInput(f"op: there is no tool named {op}", field="op")
        primitive = self._primitive(op)
        encoded = self._encode(args)  # Before the tool can change them.
        try:
            result = await self._awaited(self._tools[op](**args))
        except Exception as error:
            self._add_step(Step(op, args, {"error": f"{type(error).__name__}: {error}"}, primitive), encoded)
            raise
        self._add_step(Step(op, args, result, primitive), encoded)
        return result

    async def _replay(self, approve: Callable[[Outcome], Any] | None) -> Replayed:
        for _ in range(_MAX_REPLAYED_STEPS):
            offered = await self._next_step(approve, own_tools=True)
            if not offered.steps:
                return offered
            with self.parallel():
                for step in offered.steps:
                    try:
                        await self._call(step.op, step.args or {})
                    except Exception as error:
                        return Replayed(False, None, f"{step.op} raised {type(error).__name__}: {error}")
        return Replayed(False, None, f"No more than {_MAX_REPLAYED_STEPS} steps are replayed at once.")

    async def _next_step(self, approve: Callable[[Outcome], Any] | None, *, own_tools: bool) -> Replayed:
        decision = self.decision = await self._match()
        if decision is None:
            return Replayed(False, None, "Wellworn gave no decision; the log says why.")
        outcome = decision.replay or await self._approved(decision, approve)
        if outcome is None:
            self._followed.append(decision.id)
            self._audited |= decision.audit
            return Replayed(False, None, " ".join([decision.reason, *decision.lacking]))
        try:
            steps = [replace(step, args=self._codec.decode(step.args)) for step in _first_call(outcome.steps)]
            output = None if steps else self._codec.decode(outcome.output)
        except Unrepresentable as error:
            return Replayed(False, None, f"The outcome cannot be read here: {error}")
        if not steps and outcome.files:
            return Replayed(False, None, "The outcome has files, which a thread does not give.")
        if steps and steps[0].op == USER and isinstance(steps[0].args, str):
            self._followed.append(outcome.id)
            return Replayed(False, None, "It is the user's turn.", steps[0].args)
        for step in steps if own_tools else ():
            if step.op not in self._tools or not isinstance(step.args, dict | None):
                return Replayed(
                    False, None, f"The next step, {step.op}, is not a call of one of these tools."
                )
        self._followed.append(outcome.id)
        if not steps:
            self._source = "replay" if decision.replay else "draft"
        return Replayed(outcome.complete and not steps, output, decision.reason, steps=steps)

    async def _match(self) -> Decision | None:
        if self._encoded_steps is None:
            return None
        work = self._work | {"steps": [*self._work.get("steps", ()), *self._encoded_steps]}
        unsent = self._session.unsent_evidence()
        decision = await self._session.match(work, self._development, self._max_error)
        if decision and not decision.replay and unsent and await self._session.wait_until_stored(unsent):
            return await self._session.match(work, self._development, self._max_error)
        return decision

    async def _approved(self, decision: Decision, approve: Callable[[Outcome], Any] | None) -> Outcome | None:
        for draft in decision.drafts:
            if approve and await self._awaited(approve(draft)) is True:
                return draft
        return None

    async def _awaited(self, value: Any) -> Any:
        return await value if self._is_async and inspect.isawaitable(value) else value

    def _encode(self, value: Any) -> Json:
        try:
            return self._codec.encode(value)
        except Unrepresentable as error:
            self._encoded_steps, topic = None, self._session.topic
            message = f"A thread of {topic} goes on without Wellworn, which cannot represent {error}."
            self._session.shared.warn_once(message)
            return None

    def _add_step(self, step: Step, args: Json) -> None:
        self.steps.append(step)
        result = self._encode(step.result)
        if self._encoded_steps is not None:
            self._encoded_steps.append(Step(step.op, args, result, step.primitive).to_json())

    def finish(self, output: Any, verdict: Verdict | None = None, *, usage: Usage | None = None) -> Call:
        """Record the thread, in the background. Without a verdict it teaches only replay under a budget."""
        if self._finished:
            raise Conflict("This thread is finished. Judge the call that `finish` returned.")
        self._finished = True
        call, encoded = Call(self._source, self.decision, _session=self._session), self._encode(output)
        if self._encoded_steps is not None:
            with suppress(NotReusable):  # Token counts outside a response are taken for data.
                given = repr([self._work, self._encoded_steps])
                responses = ModelResponses(encoded, lambda _: False, given.__contains__, loose=False)
                encoded, usage = responses.normalized, usage or responses.usage
            call._run = Run(
                self._work,
                self._actor,
                output=encoded,
                steps=[*self._encoded_steps],
                verdict=verdict,
                followed=[*self._followed],
                thread=os.urandom(16).hex(),
                pipeline_run=self._pipeline_run,
                usage=usage,
            )
            call._pending = self._session.post(
                call._run,
                evidence=bool(verdict or self._max_error),
                audit=self._audited,
                same=partial(self._same_final_answer, encoded) if self._same else None,
            )
        return call

    def _same_final_answer(self, output: Json, withheld: WithheldAnswer) -> bool:
        """Only final answers are compared. Tool calls must be equal."""
        ended = len(self._work.get("steps", ())) + len(self._encoded_steps or ())
        if self._same is None or withheld.steps or withheld.position != ended:
            return False
        return is_same(self._same, self._codec.decode(withheld.output), self._codec.decode(output))


class Thread(_Thread):
    """One piece of an agent's work. Replay what is proven, let the agent do the rest, then finish."""

    _is_async = False

    def call(self, op: str, /, **args: Any) -> Any:
        """Run a tool, and note the step."""
        return run_sync(self._call(op, args))

    def replay(self, approve: Callable[[Outcome], bool] | None = None) -> Replayed:
        """Run proven steps until the work is done or a guard fails. A draft needs `approve` to say so."""
        return run_sync(self._replay(approve))

    def next_step(self, approve: Callable[[Outcome], bool] | None = None) -> Replayed:
        """What `replay` would do next, without running any tool. Run its `steps` yourself, and `note` them."""
        return run_sync(self._next_step(approve, own_tools=False))


class AsyncThread(_Thread):
    """`Thread`, for asyncio. Its tools may be sync or async."""

    _is_async = True

    async def call(self, op: str, /, **args: Any) -> Any:
        return await self._call(op, args)

    async def replay(self, approve: Callable[[Outcome], Any] | None = None) -> Replayed:
        return await self._replay(approve)

    async def next_step(self, approve: Callable[[Outcome], Any] | None = None) -> Replayed:
        return await self._next_step(approve, own_tools=False)
