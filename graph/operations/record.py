"""Recording runs: each becomes an Impl with its edges, and its verdict makes it evidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from wellworn.core.canonical import digest
from wellworn.core.evidence import tokens
from wellworn.core.evidence.verdicts import Standing
from wellworn.core.namespace import tenant_of
from wellworn.core.patterns.captions import CAPTION_CHARS
from wellworn.core.work import Run
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.event_loop import TimeSlicer
from wellworn.graph.learning import cold_storage, examples
from wellworn.graph.learning.batch_sample import BatchSample
from wellworn.graph.learning.following import FollowedOffers, link_sources, note_followed_offers
from wellworn.graph.learning.pattern_assignment import first_pattern_id, link_seeds
from wellworn.graph.learning.predicted_patterns import create_predicted_patterns
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.learning.standing import add_verdict, recompute_evidence
from wellworn.graph.nodes import tallies
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.rows import derived_id
from wellworn.graph.nodes.runs import Dependency, Impl, SpecNode, amounts_of, evaluator_id, user_digest
from wellworn.graph.nodes.trust import trust_id
from wellworn.graph.operations.background import embedding
from wellworn.graph.operations.batch_size import BatchSize
from wellworn.graph.operations.judge import check_verdict, refuse_future
from wellworn.graph.operations.scoring import PredictionScorer, ScoredRun, WithheldAnswer
from wellworn.graph.pipeline.writer import Writes
from wellworn.graph.removal import clearing
from wellworn.graph.unit_of_work import Write

_RUNS_PER_SAVE = 64
"""Neo4j saves this many runs while the next ones are analysed."""


@dataclass(frozen=True)
class Recorded:
    impl: Impl
    pattern: PatternTemplate | None
    extracted: bool
    duplicate: bool
    withheld: list[WithheldAnswer]


@dataclass(frozen=True)
class _PreparedRun:
    """A run that was validated and turned into nodes before the tenant's write lock is taken."""

    analysis: RunAnalysis
    impl: Impl
    spec: SpecNode
    dependencies: list[Dependency]
    followed: FollowedOffers
    scored: ScoredRun
    reads: list[str]


async def record(
    caller: Caller, runs: Sequence[Run], ids: Sequence[str] = (), *, compare: bool = True
) -> list[Recorded]:
    """Store all of the runs, or none if any fails.

    A run's id is its digest, unless `ids` gives it: the gateway names a run before its answer exists.
    Without `compare`, the caller needs no prediction for each run, so a large batch may be sampled.
    """
    caller.require(Role.RECORD)
    scorer = PredictionScorer(caller, batch=len(runs) > 1 and not compare)
    try:
        return await _record(
            caller, runs, ids, scorer, BatchSample([] if compare else runs, caller.store.secret)
        )
    finally:
        await scorer.finish()


async def _record(
    caller: Caller, runs: Sequence[Run], ids: Sequence[str], scorer: PredictionScorer, sample: BatchSample
) -> list[Recorded]:
    prepared_runs, slicer, size = [], TimeSlicer(), BatchSize(runs)
    for number, run in enumerate(runs):
        prepared_runs.append(
            await _prepare(caller, run, ids[number] if ids else None, f"runs[{number}]", scorer, size, sample)
        )
        await slicer.yield_if_due()
    if not prepared_runs:
        return []
    accepted = (run.work for run in runs if run.verdict and run.verdict.accepted)
    vectors = await embedding.vectors_for(caller.store, accepted)

    async def store_all(writes: Writes) -> list[Recorded]:
        results = []
        for number, prepared in enumerate(prepared_runs, 1):
            write = writes[prepared.impl.tenant]
            results.append(await _store(write, prepared))
            embedding.attach(caller.store, write, prepared.analysis.wording_id, vectors)
            if number % _RUNS_PER_SAVE == 0:
                await write.save_new()
            await slicer.yield_if_due()
        for scope, count in Counter(prepared.analysis.scope for prepared in prepared_runs).items():
            await cold_storage.cool_oldest(writes[tenant_of(scope)], scope, caller.store.index, count)
        for tenant, measurement_id in {
            (row.tenant, row.measurement_id) for prepared in prepared_runs for row in prepared.scored.examples
        }:
            await examples.keep_within_size(writes[tenant], measurement_id)
        return results

    reads = list({row_id for prepared in prepared_runs for row_id in prepared.reads})
    return await caller.write_all(
        {prepared.impl.tenant for prepared in prepared_runs}, store_all, reads, len(runs)
    )


async def _prepare(
    caller: Caller,
    run: Run,
    run_id: str | None,
    field: str,
    scorer: PredictionScorer,
    size: BatchSize,
    sample: BatchSample,
) -> _PreparedRun:
    work, store = run.work, caller.store
    caller.require(Role.RECORD, work.namespace)
    caller.require_name(run.actor, f"{field}.actor")
    refuse_future(caller, run.at, f"{field}.at")
    if run.verdict:
        check_verdict(caller, run.verdict, f"{field}.verdict")
    tenant, intent = tenant_of(work.namespace), tokens.intent_digest(work)
    claims = [tokens.verify(token, intent, store.secret, f"{field}.followed") for token in run.followed]
    tenant_cache = await caller.tenant_cache(tenant)
    rules = tenant_cache.policies.of(work.namespace).rules
    analysis, caption = RunAnalysis(run), (work.key or work.text or work.node_type)[:CAPTION_CHARS]
    content = run.model_dump_json(by_alias=True, exclude={"verdict", "followed"})
    await analysis.prepare(rules, len(content))
    impl = Impl(
        id=run_id or "impl_" + digest([work.namespace, analysis.records[-1].l0], size=12, key=store.secret),
        tenant=tenant,
        name=caption,
        seq=0,
        namespace=work.namespace,
        node_type=work.node_type,
        domain=work.domain or work.node_type,
        key=work.key,
        thread=run.thread,
        user=user_digest(work, store.secret),
        actor=run.actor,
        pipeline_run=run.pipeline_run,
        attempts=run.attempts,
        at=run.at.timestamp() if run.at else store.clock(),
        content=content,
        calls=sum(not call.is_empty for call in analysis.calls),
        usage=amounts_of(run.usage),
        notes=[(note.path, note.reason) for note in analysis.extraction.notes] if analysis.extraction else [],
    )
    impl.describe(run)
    followed = note_followed_offers(impl, analysis, list(dict.fromkeys(claims)), rules)
    analysis.sampled = await sample.includes(run, tenant_cache, rules)
    scored = await scorer.score(tenant_cache, impl, analysis, followed) if analysis.sampled else ScoredRun()
    size.add(analysis, rules, scored, len(content))
    # A spec node belongs to one namespace, since its key and caption are content.
    spec_id = "spec_" + digest(
        [work.namespace, work.node_type, work.key or intent], size=12, key=store.secret
    )
    spec = SpecNode(
        id=spec_id,
        tenant=tenant,
        name=caption,
        namespace=work.namespace,
        node_type=work.node_type,
        key=work.key,
    )
    names = sorted({*work.dependencies, *run.dependencies})
    dependencies = [
        Dependency(id=derived_id("dep", tenant, name), tenant=tenant, name=name) for name in names
    ]
    reads = [impl.id, spec.id, *(row.id for row in dependencies), *impl.seeds, *tallies.ids_to_read(impl)]
    if run.verdict:
        reads += [question for question, _ in analysis.answers(rules)]
        reads.append(evaluator_id(tenant, run.verdict.evaluator))
        reads += [trust_id(tenant, impl.actor, impl.domain), analysis.boundary_id, analysis.wording_id or ""]
        if tenant_cache.has_cold:
            reads.append(first_pattern_id(analysis, rules, store.secret))
    reads += [*followed.sources, *(one.question or "" for one in impl.replayed if one.audit)]
    reads += [row_id for row in scored.examples for row_id in (row.id, row.measurement_id)]
    return _PreparedRun(analysis, impl, spec, dependencies, followed, scored, reads)


async def _store(write: Write, prepared: _PreparedRun) -> Recorded:
    analysis = prepared.analysis
    impl = await write.get(Impl, prepared.impl.id)
    duplicate, was_founder = impl is not None, impl is not None and impl.founder
    if impl is None:
        impl = write.put(prepared.impl.copy(seq=write.next_seq()))
        for kind, target in (
            ("IMPLEMENTS", prepared.spec),
            *(("DEPENDS_ON", row) for row in prepared.dependencies),
        ):
            if await write.get(type(target), target.id) is None:
                write.put(target)
            write.link(impl.id, kind, target.id)
        await _store_new(write, impl, prepared)
    elif analysis.run.verdict:
        await add_verdict(write, impl, analysis, analysis.run.verdict, with_run=True)
    # Other workers must stop replaying the answer before this is acknowledged, on a retry too.
    write.revokes |= bool(impl.failed_audits())
    copied = impl.standing is Standing.ACCEPTED and not impl.is_evidence
    pattern = await write.get(PatternTemplate, impl.seed_id if copied else impl.pattern_id)
    return Recorded(impl, pattern, impl.founder and not was_founder, duplicate, prepared.scored.withheld)


async def _store_new(write: Write, impl: Impl, prepared: _PreparedRun) -> None:
    analysis = prepared.analysis
    await create_predicted_patterns(write, impl, analysis.work)
    link_seeds(write, impl)
    impl.verdicts = [analysis.run.verdict] if analysis.run.verdict else []
    if await link_sources(write, impl, prepared.followed):
        for row in prepared.scored.examples:
            await examples.add(write, impl, analysis.work, row.copy(seq=impl.seq))
    else:
        await clearing.drop_copied_content(write, impl)
    await recompute_evidence(write, impl, analysis, counted=False)
