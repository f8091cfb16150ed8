"""What the analytics answer with. GraphQL and /api/flywheel both serve these models."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, Self

from pydantic import Field

from wellworn.core.evidence.trust import wilson
from wellworn.core.model import Model
from wellworn.core.policy import Zone
from wellworn.graph.nodes.patterns import PromotionState
from wellworn.graph.nodes.runs import COST_UNITS
from wellworn.graph.nodes.tallies import UNASKED


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


class ZoneShares(Model):
    """The share of runs in each zone. A run that followed no decision is `unasked`."""

    replay: float
    adapt: float
    explore: float
    create: float
    unasked: float


class Spending(Model):
    """Token counts are whole numbers, typed as floats since they outgrow an Int."""

    input_tokens: float
    output_tokens: float
    cost: float


class Figures(Model):
    """What a set of runs adds up to. A rate is null where there is nothing to divide by."""

    runs: int
    matched: int = Field(
        description="Runs that used a replay, a draft, a scaffold or a seed of code, and were not rejected."
    )
    match_rate: float | None
    judged: int
    accepted: int
    first_attempt_rate: float | None = Field(description="Judged runs accepted at the first attempt.")
    average_attempts: float | None
    model_calls: int = Field(
        description="Calls that a model answered. Each step of a thread is one, and so is each retry."
    )
    calls_avoided: int = Field(
        description="Calls answered by a replay or an unchanged draft, and not rejected."
    )
    saved_share: float | None = Field(description="Calls avoided, over those and the model's calls.")
    spent: Spending = Field(description="What the runs' usage adds up to.")
    saved: Spending = Field(description="For each call avoided, the usage of the call that it copied.")
    zone_shares: ZoneShares
    audits: int
    failed_audits: int
    wrong_replay_bound: float | None = Field(description="The 95% upper bound on failed audits' share.")

    @classmethod
    def of(cls, counts: Mapping[str, int], **fields: Any) -> Self:
        def count(name: str) -> int:
            return counts.get(name, 0)

        def spending(suffix: str) -> Spending:
            tokens = {name: count(name + suffix) for name in ("inputTokens", "outputTokens")}
            return Spending(**tokens, cost=count(f"cost{suffix}") / COST_UNITS)

        runs, audits = count("runs"), count("audits")
        zones = {zone.lower(): count(zone) / max(runs, 1) for zone in (*Zone, UNASKED)}
        return cls(
            runs=runs,
            matched=count("matched"),
            match_rate=share(count("matched"), runs),
            judged=count("judged"),
            accepted=count("accepted"),
            first_attempt_rate=share(count("firstAttempt"), count("judged")),
            average_attempts=share(count("attempts"), runs),
            model_calls=count("modelCalls"),
            calls_avoided=count("callsAvoided"),
            saved_share=share(count("callsAvoided"), count("callsAvoided") + count("modelCalls")),
            spent=spending(""),
            saved=spending("Saved"),
            zone_shares=ZoneShares(**zones),
            audits=audits,
            failed_audits=count("failedAudits"),
            wrong_replay_bound=wilson(count("failedAudits"), audits)[1] if audits else None,
            **fields,
        )


class DayFigures(Figures):
    day: date


class NodeTypeFigures(Figures):
    node_type: str


class PipelineRunFigures(Figures):
    pipeline_run: str
    namespace: str
    started_at: datetime


class PatternSuccess(Model):
    """A pattern's uses within the namespace and the time range."""

    pattern_id: str
    name: str
    node_type: str
    state: PromotionState
    uses: int
    successes: int = Field(description="Uses that joined it at the first attempt.")
    first_attempt_rate: float


class TemplateBound(Model):
    """A crystallized template, with what its audits say."""

    template_id: str
    pattern_id: str
    name: str = Field(description="The pattern's name.")
    namespace: str
    observations: int
    audits: int
    failed_audits: int
    wrong_replay_bound: float


class PatternStates(Model):
    candidate: int = 0
    validated: int = 0
    promoted: int = 0
    deprecated: int = 0


class TemplateStates(Model):
    learning: int = 0
    crystallized: int = 0
    retired: int = 0


class StateChange(Model):
    """A change of a pattern's state or, where `templateId` is set, of a template's."""

    id: str
    at: datetime
    namespace: str = Field(description="The template's namespace, or the pattern's org.")
    pattern_id: str
    name: str | None = Field(description="The pattern's name.")
    template_id: str | None
    was: str
    state: str
    reason: str


class Flywheel(Model):
    """Whether reuse is growing in a namespace."""

    namespace: str
    since: datetime | None = Field(description="The start of the range, widened to a whole day in UTC.")
    until: datetime | None = Field(description="The end of the range, widened likewise, and not part of it.")
    totals: Figures
    days: list[DayFigures] = Field(description="Each day that has runs, oldest first.")
    pipeline_runs: list[PipelineRunFigures] = Field(description="The last 50 to start, oldest first.")
    coverage: list[NodeTypeFigures] = Field(description="By node type, the busiest first.")
    patterns: list[PatternSuccess] = Field(description="Up to 20 patterns, the most used first.")
    templates: list[TemplateBound] = Field(description="The 20 with most evidence, whatever the range.")
    events: list[StateChange] = Field(description="The last 50, newest first.")
    pattern_states: PatternStates = Field(description="As of now.")
    template_states: TemplateStates = Field(description="As of now.")


class NamespaceRuns(Model):
    """A namespace, with the runs in it and below it."""

    namespace: str
    runs: int
