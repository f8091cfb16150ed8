"""Why a node type saves nothing or a template does not replay, each with the change that would help."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from wellworn.core.evidence.criteria import Criterion
from wellworn.core.policy import Policy, Zone
from wellworn.core.templates.program import Program
from wellworn.core.work import Step
from wellworn.graph.access import reading
from wellworn.graph.access.caller import Caller
from wellworn.graph.cache.measurement import MeasurementCache
from wellworn.graph.cache.tenant import TenantCache
from wellworn.graph.learning import holds
from wellworn.graph.learning.review import learned_under_policy
from wellworn.graph.nodes.examples import Example
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.templates import Template, TemplateState
from wellworn.graph.operations.reports.measurements import latest_measurement, newest_examples
from wellworn.graph.operations.reports.savings import BUDGETS

_RECENT_CALLS = 200
_FEWEST_CALLS = 100
"""What a budget of 2% needs. With fewer, the other causes cannot be told from chance."""
_MANY_MEASUREMENTS = 5


@dataclass(frozen=True)
class Advice:
    cause: str
    change: str


_NO_REPLAY_ZONE = Advice("The policy does not allow the REPLAY zone.", "Add REPLAY to the policy's `zones`.")
_WAIT = "Nothing: this ends by itself."
_TO_MEET = {
    "C1": "Record more accepted runs by its main actor.",
    "C2": "Record more accepted runs that the model answered, or set an error budget.",
    "C3": "Set an error budget, which does not need this criterion.",
    "C4": "Add a second actor or evaluator, or set the `solo` preset.",
}


def _unlisted_operations(policy: Policy, program: Program) -> set[str]:
    steps = (Step.model_construct(op=action.op, primitive=action.primitive) for action in program.actions)
    return {step.op for step in steps if not policy.may_replay(step)}


def _list_operations(names: Iterable[str]) -> Advice:
    return Advice(
        f"The policy does not allow replays of {', '.join(sorted(names))}, which may have effects.",
        "List the operations that are safe to repeat in the policy's `replayOperations`.",
    )


async def node_type_advice(caller: Caller, namespace: str, node_type: str, layer: str) -> Advice | None:
    """The main reason why an error budget saves nothing. None if one is in force and saves calls."""
    found = await latest_measurement(caller, namespace, node_type, layer)
    if found is None:
        return Advice(
            "No model call of this node type is held for this project and environment.",
            "Record each run after your model answers.",
        )
    policy = (await caller.tenant_cache(found.row.tenant)).policies.of(found.row.scope)
    recent = newest_examples(caller, found.cache)[:_RECENT_CALLS]
    if Zone.REPLAY not in policy.zones:
        return _NO_REPLAY_ZONE
    unlisted = [_unlisted_operations(policy, row.content.program) for row in recent if row.content]
    if _is_most(map(bool, unlisted)):
        return _list_operations(name for name, _ in Counter(n for ns in unlisted for n in ns).most_common(5))
    if any(map(found.cache.calibration.savings, filter(None, (policy.budget(node_type), *BUDGETS)))):
        return _budget_advice(found.cache, policy.budget(node_type))
    if found.count >= _MANY_MEASUREMENTS and 2 * found.row.examples < found.examples:
        return Advice(
            f"Its {found.examples:,} calls are split among {found.count:,} measurements. "
            "Each model, tool list, dependency and system prompt starts its own.",
            "Keep those the same from call to call, and move what varies into the input.",
        )
    return _prediction_advice(recent, found.cache.calibration.shortfall(BUDGETS[-1]))


def _is_most(flags: Iterable[bool]) -> bool:
    counts = Counter(flags)
    return counts[True] > counts[False]


def _budget_advice(measurement: MeasurementCache, budget: float | None) -> Advice | None:
    calibration = measurement.calibration
    # Only budgeted replays are audited here, so audits show that the caller's code sets a budget.
    if calibration.savings(budget) if budget else calibration.measured_error():
        return None
    least = next(each for each in BUDGETS if calibration.savings(each))
    return Advice(
        calibration.shortfall(budget) if budget else "The policy sets no error budget.",
        f"Set a budget of {least * 100:g}%, which would save about {calibration.savings(least):.0%} of calls.",
    )


def _prediction_advice(recent: list[Example], shortfall: str) -> Advice:
    contents = [row.content for row in recent if row.content]
    trials = [row.trial for row in recent if row.trial]
    if _is_most(bool(content.program.files) for content in contents):
        return Advice(
            "Its answers are files, and it has not shown that it can predict them exactly.",
            "Start the model from the scaffold, or check drafts with tests and set `conclusive`.",
        )
    if len(recent) < _FEWEST_CALLS:
        return Advice(
            f"It has learned from only {len(recent)} of the model's calls.",
            f"Record more runs: a budget of 2% needs at least {_FEWEST_CALLS}.",
        )
    agreed = [trial for trial in trials if trial.agreed]
    if _is_most(not trial.eligible for trial in agreed) and 2 * len(agreed) > len(trials):
        return Advice(
            "Most answers are predicted rightly, but the requests bring new users or values that bar a replay.",
            "Match one in the Playground to see which. List a field that never matters in the policy's `ignore`.",
        )
    if (distinct := len({content.program.key for content in contents})) > 0.8 * len(contents):
        return Advice(
            f"The model gave {distinct} different answers to its last {len(contents)} calls.",
            "Have it answer with a label or fixed fields, or supply `same` if the answers differ only in wording.",
        )
    return Advice(
        f"{shortfall} The prediction agreed with the model in {len(agreed)} of the last {len(trials)} calls.",
        "Record more runs. If the answer depends on something outside the request, add that to the input.",
    )


async def template_obstacles(caller: Caller, template: Template) -> list[Advice]:
    """All that keeps a template from strict replay in its own namespace, the most lasting first."""
    tenant_cache = await caller.tenant_cache(template.tenant)
    (pattern,) = await reading.read(caller, PatternTemplate, [template.pattern_id])
    if ended := _ended(tenant_cache, template, pattern, caller.store.clock()):
        return [Advice(ended, "Record new accepted runs, which found another template.")]
    assert pattern is not None
    criteria = await reading.criteria(caller, template, template.scope)
    return [*_stopped(tenant_cache, template, pattern), *_unproven(template, criteria)]


def _ended(
    tenant_cache: TenantCache, template: Template, pattern: PatternTemplate | None, now: float
) -> str | None:
    policies = tenant_cache.policies
    if pattern is None or pattern.closed:
        return "Its pattern takes no more evidence."
    if policies.of(template.scope).expired(template.founded_at, now) or policies.of(template.tenant).expired(
        pattern.founded_at, now
    ):
        return "It is older than the policy's `expiryDays`."
    if template.state is TemplateState.RETIRED:
        return f"It is retired: {template.ended}." if template.ended else "It is retired."
    return None


def _stopped(tenant_cache: TenantCache, template: Template, pattern: PatternTemplate) -> Iterator[Advice]:
    policy = tenant_cache.policies.of(template.scope)
    recalls = holds.recall_filter(tenant_cache, template.scope)
    if pattern.barred_by or (template.set_aside and not template.observations):
        yield Advice("Its pattern or all of its evidence is recalled.", "Undo the recall.")
    elif not pattern.live:
        undo = (
            "Reinstate the pattern."
            if pattern.deprecated_for
            else "See the pattern's history for the reason."
        )
        yield Advice("Its pattern is deprecated.", undo)
    elif template.pending or (recalls and recalls.stops(pattern.id, template.seq)):
        yield Advice("Its evidence is being recounted.", _WAIT)
    if Zone.REPLAY not in policy.zones:
        yield _NO_REPLAY_ZONE
    if unlisted := _unlisted_operations(policy, template.program):
        yield _list_operations(unlisted)
    if not learned_under_policy(tenant_cache):
        yield Advice("Its evidence is being read again, as the policy's `ignore` changed.", _WAIT)


def _unproven(template: Template, criteria: list[Criterion]) -> Iterator[Advice]:
    unmet = [Advice(f"{each}.", _TO_MEET[each.code]) for each in criteria if not each.met]
    if template.contradictions:
        yield Advice(
            "An audit got another answer.", "It returns once an independent, accepted run agrees with it."
        )
    elif template.outdone_by:
        yield Advice("A rival template compresses better.", "Nothing: the rival replays this work.")
    elif not unmet and template.state is not TemplateState.CRYSTALLIZED:
        yield Advice("It is not crystallized yet.", "Record one more accepted run.")
    yield from unmet
