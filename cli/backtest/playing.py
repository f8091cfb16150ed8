"""One run at a time, as a live pipeline would: match, use what is offered, record."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from wellworn import Client
from wellworn.cli.backtest.counts import BacktestCounts, CallResult
from wellworn.cli.backtest.run_playback import RunPlayback
from wellworn.cli.display.budgets import MOST_NODE_TYPES
from wellworn.core import work
from wellworn.core.canonical import Json, digest
from wellworn.core.errors import WellwornError
from wellworn.core.policy import Policy
from wellworn.threads import USER

PREFIX = "backtest"
ASSUMED = work.Verdict(evaluator="assumed by the backtest", accepted=True)


@dataclass(frozen=True, kw_only=True)
class Plan:
    preset: str | None = None
    policy: Mapping[str, Json] = field(default_factory=dict)
    development: bool = False
    assume_accepted: bool = False
    """Whether a run without a verdict is taken as accepted."""
    conclusive: bool = False
    """Whether every verdict is taken as conclusive. Otherwise only those that say so are."""
    check_replays: bool = False
    """Whether the replays of a judged run are judged too. Otherwise only audits check them."""


class Backtest:
    """Each org of the log gets a scratch tenant, which is erased when the `with` block ends."""

    def __init__(self, client: Client, plan: Plan) -> None:
        self.client, self.plan = client, plan
        self.tally = BacktestCounts()
        self._prefix = f"{PREFIX}-{secrets.token_hex(6)}"
        self._tenants: list[str] = []
        self._places: dict[str, int] = {}
        self._seen: set[str] = set()
        self._last_at: datetime | None = None

    def __enter__(self) -> Self:
        """A bad policy or key fails here, before any run is read."""
        self.policy = Policy.model_validate(self._open_tenant())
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

    def play(self, logged: work.Run) -> list[CallResult]:
        """The calls of one run; none if the log has given that run before."""
        if self._is_repeat(logged):
            return []
        playback = RunPlayback(
            self.client,
            self._as_new(logged),
            self.policy,
            development=self.plan.development,
            check_replays=self.plan.check_replays,
        )
        calls = playback.play()
        self.tally.add(playback.standing, calls, logged.usage)
        return calls

    def savings(self) -> list[Json]:
        """The `savings` query's rows for the busiest node types, under the log's own namespaces."""
        rows: list[Json] = [
            row.to_json() | {"namespace": org + row.namespace.removeprefix(tenant)}
            for org, tenant in zip(self._places, self._tenants, strict=False)
            for row in self.client.savings(tenant, first=MOST_NODE_TYPES)
        ]
        return sorted(rows, key=lambda row: -row["examples"])[:MOST_NODE_TYPES]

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
        if verdict := run.verdict or (ASSUMED if self.plan.assume_accepted else None):
            conclusive = verdict.conclusive or self.plan.conclusive
            verdict = verdict.model_copy(update={"at": None, "conclusive": conclusive})
        return run.model_copy(
            update={
                "work": run.work.model_copy(update={"namespace": self.scratch_namespace(run.work.namespace)}),
                "thread": str(self.tally.runs["played"]),
                "verdict": verdict,
                "output": None if _ends_with_an_earlier_answer(run) else run.output,
                "at": None,
            }
        )


def _ends_with_an_earlier_answer(run: work.Run) -> bool:
    """A conversation that stops with no closing answer has its last reply as its output. No new call gave that."""
    said = next((step.args for step in reversed(run.steps) if step.op == USER), None)
    return isinstance(said, str) and isinstance(run.output, str) and f"\n{said}".endswith(f"\n{run.output}")
