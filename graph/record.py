"""Recording runs: each becomes an Impl with its edges, and its verdict makes it evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

from wellworn.core import templates, tokens
from wellworn.core.canonical import digest
from wellworn.core.hashing import records
from wellworn.core.namespace import tenant_of
from wellworn.core.policy import Zone
from wellworn.core.work import Run
from wellworn.graph.access import Caller, Role
from wellworn.graph.evidence.extraction import link_seeds
from wellworn.graph.evidence.standing import add_verdict, restand
from wellworn.graph.evidence.study import Study
from wellworn.graph.judge import check_verdict, refuse_future
from wellworn.graph.memory import wordings
from wellworn.graph.reports import tallies
from wellworn.graph.sharing.copies import Loan
from wellworn.graph.storage.ledgers import trust_id
from wellworn.graph.storage.patterns import PatternTemplate
from wellworn.graph.storage.rows import derived_id
from wellworn.graph.storage.runs import Dependency, Impl, Replayed, SpecNode, files_layer_of
from wellworn.graph.storage.templates import Template
from wellworn.graph.storage.write import Write
from wellworn.graph.storage.writer import Writes
from wellworn.graph.turns import Turns

_CAPTION_CHARS = 60
_RUNS_A_SAVE = 64
"""Neo4j saves these while the next are studied."""


@dataclass(frozen=True)
class Recorded:
    impl: Impl
    pattern: PatternTemplate | None
    extracted: bool
    duplicate: bool


@dataclass(frozen=True)
class _Arrival:
    """A run, checked and turned into nodes, ready for the lock."""

    study: Study
    impl: Impl
    spec: SpecNode
    dependencies: list[Dependency]
    templates: list[str]
    reads: list[str]
    scaffold_sources: list[str]


async def record(caller: Caller, runs: Sequence[Run]) -> list[Recorded]:
    """All or nothing."""
    caller.require(Role.RECORD)
    arrivals, turns = [], Turns()
    for number, run in enumerate(runs):
        arrivals.append(await _arrive(caller, run, f"runs[{number}]"))
        await turns.give_way()
    if not arrivals:
        return []
    accepted = (run.work for run in runs if run.verdict and run.verdict.accepted)
    vectors = await wordings.vectors_for(caller.store, accepted)

    async def store_all(writes: Writes) -> list[Recorded]:
        results = []
        for number, arrival in enumerate(arrivals, 1):
            write = writes[arrival.impl.tenant]
            results.append(await _store(write, arrival))
            wordings.attach(caller.store, write, arrival.study.wording_id, vectors)
            if number % _RUNS_A_SAVE == 0:
                await write.save_new()
            await turns.give_way()
        return results

    reads = list({row_id for arrival in arrivals for row_id in arrival.reads})
    return await caller.write_all({arrival.impl.tenant for arrival in arrivals}, store_all, reads, len(runs))


async def _arrive(caller: Caller, run: Run, field: str) -> _Arrival:
    work, store = run.work, caller.store
    caller.require(Role.RECORD, work.namespace)
    caller.require_name(run.actor, f"{field}.actor")
    refuse_future(caller, run.at, f"{field}.at")
    if run.verdict:
        check_verdict(caller, run.verdict, f"{field}.verdict")
    tenant, intent = tenant_of(work.namespace), tokens.intent_digest(work)
    claims = [tokens.verify(token, intent, store.secret, f"{field}.followed") for token in run.followed]
    rules = (await caller.view(tenant)).policies.of(work.namespace).rules
    study, caption = Study(run), (work.key or work.text or work.node_type)[:_CAPTION_CHARS]
    content = run.model_dump_json(by_alias=True, exclude={"verdict", "followed"})
    await study.prepare(rules, len(content))
    impl = Impl(
        id="impl_" + digest([work.namespace, records(run)[-1].l0], size=12, key=store.secret),
        tenant=tenant,
        name=caption,
        seq=0,
        namespace=work.namespace,
        node_type=work.node_type,
        domain=work.domain or work.node_type,
        key=work.key,
        thread=run.thread,
        actor=run.actor,
        pipeline_run=run.pipeline_run,
        attempts=run.attempts,
        at=run.at.timestamp() if run.at else store.clock(),
        content=content,
        files_layer=files_layer_of(run),
        notes=[(note.path, note.reason) for note in study.extraction.notes] if study.extraction else [],
    )
    if claims:
        _follow(impl, run, list(dict.fromkeys(claims)), rules)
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
        reads += [question for question, _ in study.answers(rules)]
        reads += [trust_id(tenant, impl.actor, impl.domain), study.boundary_id, study.wording_id or ""]
    followed = sorted({claim.template for claim in claims if claim.template})
    sources = sorted({source for claim in claims for source in claim.sources})
    return _Arrival(study, impl, spec, dependencies, followed, reads + followed + sources, sources)


def _follow(impl: Impl, run: Run, claims: list[tokens.Claim], rules: templates.Rules) -> None:
    """Note what the run was offered, and whether it kept to it."""
    impl.zone = max((Zone(claim.zone) for claim in claims), key=list(Zone).index)
    impl.seeds = {
        pattern: Zone(claim.zone) for claim in claims for pattern in (claim.seed, claim.pattern) if pattern
    }
    impl.decided = min(claim.revision for claim in claims)
    outcomes = [claim for claim in claims if claim.template]
    used = [claim.pattern for claim in outcomes] or [claim.seed or claim.pattern for claim in claims]
    impl.seed_id = next(filter(None, reversed(used)), None)
    replayed: dict[str, Replayed] = {}
    for claim in outcomes:
        answer, complete = _answer_at(run, claim.position, rules)
        kept = answer == claim.answer
        impl.reused |= kept and complete
        if claim.template and (claim.audit or claim.zone == Zone.REPLAY):
            so_far = replayed.get(claim.template) or Replayed(template=claim.template, audit=False, kept=True)
            replayed[claim.template] = Replayed(
                template=claim.template, audit=so_far.audit or claim.audit, kept=so_far.kept and kept
            )
    impl.replayed = list(replayed.values())


def _answer_at(run: Run, position: int, rules: templates.Rules) -> tuple[str, bool]:
    """The digest of what the run did after `position` steps, and whether that ended it."""
    steps = run.work.steps + run.steps
    asked = run.work.model_copy(update={"steps": steps[:position]})
    work, outcome = next(templates.walk(run.model_copy(update={"work": asked, "steps": steps[position:]})))
    return templates.answer_digest(work, outcome, rules), outcome.complete


async def _link_templates(write: Write, impl: Impl, template_ids: list[str]) -> None:
    """A draft or a replay copies its template's earliest run, which need not be the pattern's founder."""
    for followed_id in template_ids:
        loan = await write.get(Loan, followed_id)
        template_id = loan.source.template if loan and loan.source else followed_id
        if (template := await write.get(Template, template_id)) and template.founder_id:
            pattern = await write.get(PatternTemplate, template.pattern_id)
            if pattern is None or pattern.founder_id != template.founder_id:
                impl.drafted_from = [*impl.drafted_from, template.founder_id]
                write.link(impl.id, "DRAFTED_FROM", template.founder_id)


async def _link_scaffold(write: Write, impl: Impl, source_ids: list[str]) -> None:
    for source_id in source_ids:
        if source_id not in impl.drafted_from and await write.get(Impl, source_id):
            impl.drafted_from = [*impl.drafted_from, source_id]
            write.link(impl.id, "DRAFTED_FROM", source_id)


async def _store(write: Write, arrival: _Arrival) -> Recorded:
    study = arrival.study
    impl = await write.get(Impl, arrival.impl.id)
    duplicate, was_founder = impl is not None, impl is not None and impl.founder
    if impl is None:
        impl = write.put(arrival.impl.copy(seq=write.next_seq()))
        for kind, target in (
            ("IMPLEMENTS", arrival.spec),
            *(("DEPENDS_ON", row) for row in arrival.dependencies),
        ):
            if await write.get(type(target), target.id) is None:
                write.put(target)
            write.link(impl.id, kind, target.id)
        link_seeds(write, impl)
        await _link_templates(write, impl, arrival.templates)
        await _link_scaffold(write, impl, arrival.scaffold_sources)
        impl.verdicts = [study.run.verdict] if study.run.verdict else []
        await restand(write, impl, study, counted=False)
    elif study.run.verdict:
        await add_verdict(write, impl, study, study.run.verdict, with_run=True)
    pattern = await write.get(PatternTemplate, impl.pattern_id)
    return Recorded(impl, pattern, extracted=impl.founder and not was_founder, duplicate=duplicate)
