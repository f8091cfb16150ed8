"""One logged run against the server. The log stands in for the model, and for the pipeline's check."""

import secrets
from dataclasses import replace

from wellworn import Client, Decision, Outcome
from wellworn.cli.backtest.counts import FINAL_ANSWER, CallResult
from wellworn.cli.inputs.work_options import as_sent
from wellworn.core import templates, work
from wellworn.core.evidence.model_calls import ModelCall, model_calls
from wellworn.core.evidence.verdicts import Standing, counting, is_conclusive, standing_of
from wellworn.core.policy import Policy, Zone
from wellworn.wrapping.decorated_call import DRAFTER


class RunPlayback:
    def __init__(
        self, client: Client, run: work.Run, policy: Policy, *, development: bool, check_replays: bool
    ) -> None:
        self._client, self._run, self._policy, self._development = client, run, policy, development
        verdicts = counting([run.verdict] if run.verdict else [], run.actor)
        self.standing, self._conclusive = standing_of(verdicts), is_conclusive(verdicts)
        self._checks_replays = check_replays and self.standing is not Standing.UNJUDGED
        self._followed: list[str] = []
        self._diverged = False
        """Whether a replay has differed from the log, which then no longer says how the run went on."""

    def play(self) -> list[CallResult]:
        calls = {call.start: self._play(call) for call in model_calls(self._run) if not call.is_empty}
        # A run that was replayed whole teaches nothing, unless it is judged.
        replayed = all(call.zone is Zone.REPLAY for call in calls.values())
        if not self._diverged and (self._checks_replays or not replayed):
            sent = as_sent(self._run) | {"followed": list(dict.fromkeys(self._followed))}
            for withheld in self._client.record(sent).withheld:
                if withheld.audit and withheld.position in calls:
                    passed = withheld.agreed and self.standing is not Standing.REJECTED
                    calls[withheld.position] = replace(calls[withheld.position], offers=[passed])
        return list(calls.values())

    def _play(self, asked: ModelCall) -> CallResult:
        steps = asked.outcome.steps
        call = CallResult(
            tool=steps[0].op if steps else FINAL_ANSWER,
            unlisted=[step.op for step in steps if not self._policy.may_replay(step)],
        )
        if self._diverged:
            return replace(call, after_wrong_replay=True)
        decision = self._client.match(as_sent(asked.work), development=self._development)
        offers = [decision.replay] if decision.replay else decision.drafts
        answer = asked.answer(self._policy.rules)
        same = [
            templates.answer_digest(asked.work, _as_outcome(one), self._policy.rules) == answer
            for one in offers
        ]
        call = replace(
            call,
            zone=Zone(decision.zone),
            seeded=decision.pattern_seed is not None,
            audit=decision.audit,
            offers=[self._is_right(equal, asked, decision) for equal in same],
            pattern_id=decision.pattern.id if decision.pattern else None,
        )
        if decision.replay:
            self._followed.append(decision.replay.id)
            self._diverged = not same[0]
            if self._diverged and self._checks_replays:
                self._reject(asked, decision.replay, self._run.actor)
            return replace(call, saved=call.first is True)
        self._followed.append(decision.id)
        # A check sees a finished answer, so it cannot pass the draft of a step.
        for draft, equal in zip(offers, same, strict=True) if self._conclusive and not steps else ():
            if equal:
                self._followed.append(draft.id)
                return replace(call, saved=True)
            if not draft.steps:
                self._reject(asked, draft, DRAFTER)
        return call

    def _is_right(self, same: bool, asked: ModelCall, decision: Decision) -> bool | None:
        """A rejection shows that the run's ending was wrong; not which step was, nor what would have been right.

        A replay that differs from the model's answer is wrong all the same, as it is under an error budget.
        """
        if self.standing is not Standing.REJECTED:
            return same
        return False if (asked.complete if same else decision.replay) else None

    def _reject(self, asked: ModelCall, offer: Outcome, actor: str) -> None:
        assert self._run.verdict
        outcome = _as_outcome(offer)
        rejected = work.Run(
            work=asked.work,
            actor=actor,
            thread=secrets.token_hex(8),
            followed=[offer.id],
            steps=outcome.steps,
            output=outcome.output,
            files=outcome.files,
            verdict=work.Verdict(evaluator=self._run.verdict.evaluator, accepted=False),
        )
        self._client.record(as_sent(rejected))


def _as_outcome(offer: Outcome) -> work.Outcome:
    return work.Outcome.model_validate({name: offer.to_json()[name] for name in work.Outcome.model_fields})
