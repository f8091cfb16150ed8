"""One run at a time, as a live pipeline would: match, use what is offered, record."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from wellworn import Client, Decision, Outcome
from wellworn.cli.backtest.tally import Call, Tally
from wellworn.cli.given import as_sent
from wellworn.core import templates, work
from wellworn.core.canonical import Json, digest
from wellworn.core.errors import WellwornError
from wellworn.core.policy import Zone
from wellworn.core.verdicts import Standing, counting, standing_of

PREFIX = "backtest"
ASSUMED = work.Verdict(evaluator="assumed by the backtest", accepted=True)


@dataclass(frozen=True, kw_only=True)
class Plan:
    preset: str | None = None
    policy: Mapping[str, Json] = field(default_factory=dict)
    development: bool = False
    assume_accepted: bool = False
    """Whether a run without a verdict is taken as accepted."""
    check_replays: bool = False
    """Whether every replay gets the log's verdict. Otherwise only audits do."""


class Backtest:
    """Each org of the log gets a scratch tenant, which is erased when the `with` block ends."""

    def __init__(self, client: Client, plan: Plan) -> None:
        self.client, self.plan = client, plan
        self.tally = Tally()
        self._prefix = f"{PREFIX}-{secrets.token_hex(6)}"
        self._tenants: list[str] = []
        self._places: dict[str, int] = {}
        self._seen: set[str] = set()
        self._last_at: datetime | None = None

    def __enter__(self) -> Self:
        """A bad policy or key fails here, before any run is read."""
        self._rules = templates.Rules(ignore=self._open_tenant()["ignore"])
        return self

    def __exit__(self, *_: object) -> None:
        while self._tenants:
            try:
                self.client.erase_namespace(self._tenants[-1])
            except WellwornError as error:
                left = ", ".join(self._tenants)
                raise type(error)(f"{error} Remove what is left with `wellworn erase`: {left}") from None
            self._tenants.pop()

    def _open_tenant(self) -> Json:
        tenant = f"{self._prefix}-{len(self._tenants)}"
        policy = self.client.set_policy(tenant, self.plan.policy, preset=self.plan.preset)
        self._tenants.append(tenant)
        return policy.effective

    def scratch_namespace(self, namespace: str) -> str:
        org, _, below = namespace.partition("/")
        place = self._places.setdefault(org, len(self._places))
        if place == len(self._tenants):
            self._open_tenant()
        return f"{self._tenants[place]}/{below}"

    def play(self, logged: work.Run) -> list[Call]:
        """The calls of one run; none if the log has given that run before."""
        if self._is_repeat(logged):
            return []
        run = self._as_new(logged)
        standing = standing_of(counting([run.verdict] if run.verdict else [], run.actor))
        calls: list[Call] = []
        followed: list[str] = []
        for asked, done in templates.walk(run):
            decision = self.client.match(as_sent(asked), development=self.plan.development)
            offers = [decision.replay] if decision.replay else decision.drafts
            answer = templates.answer_digest(asked, done, self._rules)
            same = [self._answer(asked, offer) == answer for offer in offers]
            calls.append(_call(decision, [_rightness(equal, standing, done) for equal in same]))
            followed += [decision.id, *[o.id for o, equal in zip(offers, same, strict=True) if equal][:1]]
        # A run that was replayed whole is checked by nobody, and an unjudged run teaches nothing.
        unchecked = all(call.zone is Zone.REPLAY for call in calls) and not self.plan.check_replays
        if standing is not Standing.UNJUDGED and not unchecked:
            self.client.record(as_sent(run) | {"followed": list(dict.fromkeys(followed))})
        self.tally.add(standing, calls)
        return calls

    def _is_repeat(self, run: work.Run) -> bool:
        """A record with ids may be logged twice. Equal records with none are taken as separate requests."""
        if run.thread:
            identity = digest(
                run.model_dump(mode="json", exclude={"verdict", "followed", "at", "pipeline_run"})
            )
            if identity in self._seen:
                self.tally.runs["repeated"] += 1
                return True
            self._seen.add(identity)
        if run.at:
            self.tally.runs["outOfOrder"] += self._last_at is not None and run.at < self._last_at
            self._last_at = run.at
        return False

    def _as_new(self, run: work.Run) -> work.Run:
        """The run as if it happened now: by today's clock, an old log's trust would have faded."""
        verdict = run.verdict or (ASSUMED if self.plan.assume_accepted else None)
        return run.model_copy(
            update={
                "work": run.work.model_copy(update={"namespace": self.scratch_namespace(run.work.namespace)}),
                "thread": str(self.tally.runs["played"]),
                "verdict": verdict and verdict.model_copy(update={"at": None}),
                "at": None,
            }
        )

    def _answer(self, asked: work.Work, offer: Outcome) -> str:
        parts = {name: offer.to_json()[name] for name in work.Outcome.model_fields}
        return templates.answer_digest(asked, work.Outcome.model_validate(parts), self._rules)


def _rightness(same: bool, standing: Standing, done: work.Outcome) -> bool | None:
    """A rejection shows that the run's ending was wrong; not which step was, nor what would have been right."""
    if standing is Standing.ACCEPTED:
        return same
    return False if standing is Standing.REJECTED and same and done.complete else None


def _call(decision: Decision, offers: list[bool | None]) -> Call:
    pattern_id = decision.pattern.id if decision.pattern else None
    return Call(Zone(decision.zone), decision.pattern_seed is not None, decision.audit, offers, pattern_id)
