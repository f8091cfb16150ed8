"""A node type's current measurement, and the recent calls in which the prediction and the model disagreed."""

from dataclasses import dataclass

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.evidence.model_calls import model_calls
from wellworn.core.namespace import scope_of
from wellworn.core.prediction.example import outcome_from
from wellworn.core.prediction.features import PROGRAM, Signals, features_of
from wellworn.core.templates.program import Program
from wellworn.core.work import Outcome
from wellworn.graph.access import reading
from wellworn.graph.access.caller import Caller
from wellworn.graph.cache.measurement import MeasurementCache
from wellworn.graph.nodes.examples import Example, Measurement
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.operations.reports.savings import BUDGETS

_NO_SIGNALS = Signals._make(0.0 for _ in Signals._fields)


@dataclass(frozen=True)
class LatestMeasurement:
    row: Measurement
    cache: MeasurementCache
    count: int
    examples: int
    """How many measurements the node type has, and how many calls they hold together."""


@dataclass(frozen=True)
class Disagreement:
    run: Impl
    position: int
    audit: bool
    confidence: float
    budget: float | None
    answer: Json
    predicted: Json
    has_holes: bool
    earlier: Json


async def latest_measurement(
    caller: Caller, namespace: str, node_type: str, layer: str
) -> LatestMeasurement | None:
    """A measurement spans an environment's jobs, so a key limited to one job is refused."""
    tenant, scope = reading.tenant_in(caller, namespace), scope_of(namespace)
    if namespace == tenant:
        raise BadInput("namespace: must name a project, as in acme/shop", field="namespace")
    reading.tenant_in(caller, scope)
    found, count, examples = await caller.store.db.run(
        "analytics/latest_measurement", tenant=tenant, scope=scope, nodeType=node_type, layer=layer
    )
    if found is None:
        return None
    row = Measurement.of(found)
    return LatestMeasurement(
        row, await (await caller.tenant_cache(tenant)).measurement(row.id), count, examples
    )


def newest_examples(caller: Caller, cache: MeasurementCache) -> list[Example]:
    rows = (row for row in map(cache.example, cache.rows) if row and caller.sees(row.namespace))
    return sorted(rows, key=lambda row: -row.seq)


async def disagreements(
    caller: Caller, namespace: str, node_type: str, layer: str, first: int
) -> list[Disagreement]:
    """Newest first. Only predictions that some budget could replay count, so none is another user's own."""
    limit = reading.page_size(first)
    if (found := await latest_measurement(caller, namespace, node_type, layer)) is None:
        return []
    examples = newest_examples(caller, found.cache)
    wrong = [
        row for row in examples if row.trial and row.trial.eligible and (row.rejected or not row.trial.agreed)
    ][:limit]
    # A trial keeps no content, so that an erasure leaves none behind. It names the program that predicted.
    sources = {_program_feature(row.content.program): row for row in examples if row.content and wrong}
    thresholds = {budget: found.cache.calibration.threshold(budget) for budget in BUDGETS}
    runs = {run.id: run for run in await reading.page_of_runs(caller, [row.run_id for row in wrong])}
    described = (_describe(row, runs[row.run_id], sources, thresholds) for row in wrong if row.run_id in runs)
    return list(filter(None, described))


def _program_feature(program: Program) -> float:
    return features_of(0, program.key, _NO_SIGNALS)[PROGRAM]


def _describe(
    row: Example, run: Impl, sources: dict[float, Example], thresholds: dict[float, float | None]
) -> Disagreement | None:
    call = next((call for call in model_calls(run.run()) if call.offset == row.offset), None)
    if call is None or (trial := row.trial) is None:
        return None
    answer, predicted, has_holes, earlier = _shown(call.outcome), None, False, None
    if row.content is None or trial.agreed:  # The run's answer is the prediction, and it was rejected.
        answer, predicted = None, answer
    elif (source := sources.get(trial.features[PROGRAM])) and source.content:
        program = source.content.program
        filled = None if program.roles else outcome_from(program, row.content.request.facts([]))
        predicted, has_holes = (program.show(), True) if filled is None else (_shown(filled), False)
        if has_holes and source.content.request.user == row.content.request.user:
            earlier = (given := outcome_from(program, source.content.facts)) and _shown(given)
    allowing = (each for each, least in thresholds.items() if least is not None and trial.confidence >= least)
    return Disagreement(
        run,
        call.start,
        trial.audit,
        trial.confidence,
        min(allowing, default=None),
        answer,
        predicted,
        has_holes,
        earlier,
    )


def _shown(outcome: Outcome) -> Json:
    return outcome.model_dump(mode="json", exclude={"complete": True, "steps": {"__all__": {"result"}}})
