"""What each error budget would save for each node type, and the error that audits have measured."""

from pydantic import Field

from wellworn.core.model import Model
from wellworn.core.namespace import scope_of, tenant_of
from wellworn.graph.access import reading
from wellworn.graph.access.caller import Caller
from wellworn.graph.nodes.examples import Measurement
from wellworn.graph.operations.reports import events

BUDGETS = (0.005, 0.01, 0.02, 0.05)


class BudgetSaving(Model):
    max_error: float
    saved: float = Field(
        description="The share of recent calls that this budget would save, after its audits."
    )
    saved_if_listed: float = Field(description="The same, if `replayOperations` listed the `unlistedTools`.")


class MeasuredError(Model):
    """The share of budgeted replays that are wrong, by their audits, with its 95% interval."""

    audits: int
    failed: int
    rate: float
    low: float
    high: float


class NodeTypeSavings(Model):
    """One node type in one project and environment, under the model and dependencies that it used last."""

    namespace: str
    node_type: str
    layer: str
    examples: int = Field(description="The model calls that the predictor holds.")
    max_error: float | None = Field(description="The budget that the policy sets.")
    curve: list[BudgetSaving]
    unlisted_tools: list[str] = Field(
        description="Tools that are predicted rightly, but that `replayOperations` keeps from replay."
    )
    measured_error: MeasuredError | None
    shortfall: str | None = Field(
        description="Why the policy's budget, or else one of 5%, saves nothing yet."
    )


async def savings(
    caller: Caller, namespace: str | None, node_type: str | None, first: int
) -> list[NodeTypeSavings]:
    """The busiest first. A measurement spans an environment's jobs, so a key limited to one job gets none."""
    found: list[Measurement] = []
    for top in await events.top_namespaces(caller, events.readable(caller, namespace)):
        where = {"tenant": tenant_of(top), "namespace": scope_of(top), "nodeType": node_type}
        rows = await caller.store.db.run("examples/measurements", limit=reading.page_size(first), **where)
        found += [row for row in map(Measurement.of, rows) if caller.sees(row.scope)]
    found.sort(key=lambda row: -row.examples)
    return [await _of(caller, row) for row in found[:first]]


async def _of(caller: Caller, row: Measurement) -> NodeTypeSavings:
    tenant_cache = await caller.tenant_cache(row.tenant)
    calibration = (await tenant_cache.measurement(row.id)).calibration
    policy, measured = tenant_cache.policies.of(row.scope), calibration.measured_error()
    budget, listed = policy.budget(row.node_type), policy.replay_operations
    unlisted = calibration.unlisted(listed)
    judged_by = budget or BUDGETS[-1]
    return NodeTypeSavings(
        namespace=row.scope,
        node_type=row.node_type,
        layer=row.layer,
        examples=row.examples,
        max_error=budget,
        curve=[
            BudgetSaving(
                max_error=each,
                saved=calibration.savings(each, listed),
                saved_if_listed=calibration.savings(each, [*listed, *unlisted]),
            )
            for each in sorted({*BUDGETS, judged_by})
        ],
        unlisted_tools=unlisted,
        measured_error=measured
        and MeasuredError(**dict(zip(MeasuredError.model_fields, measured, strict=True))),
        shortfall=calibration.shortfall(judged_by, listed)
        if calibration.threshold(judged_by, listed) is None
        else None,
    )
