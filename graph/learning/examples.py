"""Keeps a run's Examples in step with its standing, and each measurement within its size."""

from wellworn.core import prediction
from wellworn.core.evidence.model_calls import ModelCall
from wellworn.core.evidence.verdicts import Standing
from wellworn.core.namespace import scope_of
from wellworn.core.templates import Rules
from wellworn.core.work import Work
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.nodes.examples import Example, Measurement, example_id, measurement_id
from wellworn.graph.nodes.precedents import NO_MODEL
from wellworn.graph.nodes.runs import Impl, user_digest
from wellworn.graph.unit_of_work import PAGE, Write

MOST_CALLS = 64
"""Of one thread. The later calls of a longer one teach the predictor only when they are audited."""

_MOST_WEIGHT = 130_000
"""Of one measurement, in rows. The predictor has dropped the examples past this, to bound its own memory."""


def request_for(work: Work, rules: Rules, secret: bytes) -> tuple[prediction.Request, str]:
    """The work as the predictor reads it, and the id of its measurement."""
    request = prediction.request_of(work, rules, user_digest(work, secret))
    return request, measurement_id_of(work, request.group)


def measurement_id_of(work: Work, group: str) -> str:
    return measurement_id(scope_of(work.namespace), work.node_type, work.layer, group)


def example_of(impl: Impl, call: ModelCall, rules: Rules, secret: bytes) -> Example:
    request, measurement = request_for(call.work, rules, secret)
    row = Example(
        id=example_id(impl.id, call.offset),
        tenant=impl.tenant,
        measurement_id=measurement,
        seq=impl.seq,
        at=impl.at,
        namespace=impl.namespace,
        run_id=impl.id,
        offset=call.offset,
        content=prediction.example_of(request, call.outcome),
    )
    row.embedded_by = NO_MODEL if row.text else None
    return row


async def add(write: Write, impl: Impl, work: Work, row: Example) -> None:
    impl.examples = [*impl.examples, write.put(row).id]
    where = {"scope": scope_of(impl.namespace), "node_type": work.node_type, "layer": work.layer}
    measurement = await write.ensure(Measurement, row.measurement_id, **where)
    measurement.examples += 1
    measurement.seq = max(measurement.seq, row.seq)
    if measurement.examples >= prediction.MOST_EXAMPLES + PAGE:
        for old in await write.select(Example, "examples/oldest", id=measurement.id, limit=PAGE):
            measurement.evicted_to = old.seq
            await _delete(write, old)


async def keep_within_size(write: Write, measurement_id: str) -> None:
    """Delete a measurement's oldest examples if all take too much memory, as large answers do."""
    cache = await write.tenant_cache.measurement(measurement_id)
    excess = cache.weight - _MOST_WEIGHT
    if excess <= 0 or (measurement := await write.get(Measurement, measurement_id)) is None:
        return
    for held in sorted(filter(None, map(cache.example, cache.rows)), key=lambda row: row.seq)[:-1]:
        if old := write.get_cached(Example, held.id, cache.rows):
            measurement.evicted_to = max(measurement.evicted_to, old.seq)
            await _delete(write, old)
        if (excess := excess - held.weight) <= 0:
            return


async def update_examples(write: Write, impl: Impl, analysis: RunAnalysis) -> None:
    rejected = impl.standing is Standing.REJECTED
    if not (impl.pruned or impl.recalled):
        await _add_missing(write, impl, analysis, rejected)
    for row in await _stored(write, impl):
        row.rejected = rejected
        row.withdrawn = impl.recalled or (row.offset in impl.unproven and not rejected)
        row.template_id = None if row.offset in impl.unproven else impl.template_id


async def _add_missing(write: Write, impl: Impl, analysis: RunAnalysis, rejected: bool) -> None:
    """A copy becomes an example by a conclusive verdict, and a budgeted replay a disagreement by a rejection."""
    replays = {one.offset: one for one in impl.replayed if one.features is not None and not one.audit}
    for call in analysis.calls[:MOST_CALLS]:
        replay = replays.get(call.offset) if rejected else None
        learned = not (rejected or call.is_empty) and call.offset not in impl.unproven
        if (learned or replay) and example_id(impl.id, call.offset) not in impl.examples:
            row = example_of(impl, call, write.policy(analysis.scope).rules, write.secret)
            if replay:
                row.seq, row.content, row.embedded_by = impl.rejected_at, None, None
                row.trial = replay_trial(replay.features or (), replay.confidence, agreed=False)
            await add(write, impl, analysis.work, row)


def replay_trial(
    features: tuple[float, ...], confidence: float, *, agreed: bool, weight: float = 1.0, audit: bool = False
) -> prediction.Trial:
    return prediction.Trial(
        features=list(features),
        confidence=confidence,
        agreed=agreed,
        weight=weight,
        eligible=True,
        audit=audit,
    )


async def delete_examples(write: Write, impl: Impl) -> None:
    for row in await _stored(write, impl):
        await _delete(write, row)
    impl.examples = []


async def _stored(write: Write, impl: Impl) -> list[Example]:
    await write.fetch(impl.examples)
    return [row for row_id in impl.examples if (row := await write.get(Example, row_id))]


async def _delete(write: Write, row: Example) -> None:
    write.delete(row)
    if measurement := await write.get(Measurement, row.measurement_id):
        measurement.examples -= 1
