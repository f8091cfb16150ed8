"""Keeps what a run is evidence for in step with its verdicts."""

from wellworn.core.trust import day_of
from wellworn.core.verdicts import Standing, is_conclusive, is_repeat, standing_of
from wellworn.core.work import Verdict
from wellworn.graph.evidence import examples, extraction, learning, sums
from wellworn.graph.evidence.founders import set_former_founders
from wellworn.graph.evidence.rebuilding import start_rebuild
from wellworn.graph.evidence.study import Study
from wellworn.graph.removal import catching, places
from wellworn.graph.storage.ledgers import Boundary, Wording, wording_text
from wellworn.graph.storage.patterns import PatternTemplate
from wellworn.graph.storage.runs import Evaluator, Impl, evaluator_id
from wellworn.graph.storage.templates import Template
from wellworn.graph.storage.write import Write


async def add_verdict(write: Write, impl: Impl, study: Study, verdict: Verdict, *, with_run: bool) -> None:
    # The retry of a rejection waits as its first try does: that may not have been acknowledged yet.
    write.revokes |= not verdict.accepted
    if not is_repeat(verdict, impl.verdicts, with_run=with_run):
        impl.verdicts = [*impl.verdicts, verdict]
        await restand(write, impl, study)
    elif impl.admitted is not None:
        # So does that of an accepted run which took something away, as a second answer does.
        write.revokes |= await write.revoked_at(impl.admitted)


async def restand(write: Write, impl: Impl, study: Study, *, counted: bool = True) -> None:
    """Take out what the run has added to the sums, decide its standing anew, and add it again."""
    if counted:
        await sums.count(write, impl, -1)
    else:
        await catching.catch_run(write, impl, study.run)
    await add_evaluators(write, impl)
    verdicts = await catching.valid_verdicts(write, impl)
    was, impl.standing, impl.recalled = impl.standing, standing_of(verdicts), bool(impl.recalls)
    unreadable = impl.pruned and was is not Standing.ACCEPTED and impl.place is None
    if impl.standing is Standing.ACCEPTED and (impl.recalled or unreadable):
        impl.standing = Standing.UNJUDGED
    was_conclusive = impl.conclusive
    # Nothing can be learned from an outline, so a pruned copy stays a copy.
    learnable = not impl.pruned or was_conclusive or impl.place is not None
    impl.conclusive = impl.standing is Standing.ACCEPTED and learnable and is_conclusive(verdicts)
    impl.evaluators = sorted(verdict.evaluator for verdict in verdicts)
    judged_at = max(
        (verdict.at.timestamp() if verdict.at else write.now for verdict in verdicts), default=impl.at
    )
    impl.day = day_of(min(impl.at, judged_at))
    if impl.standing is not was or (impl.copied and impl.conclusive is not was_conclusive):
        await _move(write, impl, study, was)
    await examples.follow_standing(write, impl, study)
    await sums.count(write, impl, 1)


async def add_evaluators(write: Write, impl: Impl) -> None:
    for verdict in impl.verdicts:
        await write.ensure(Evaluator, evaluator_id(write.tenant, verdict.evaluator), name=verdict.evaluator)


async def _move(write: Write, impl: Impl, study: Study, was: Standing) -> None:
    if not impl.pruned:
        rules = write.policy(study.scope).rules
        impl.answers = [] if impl.standing is Standing.UNJUDGED else study.answers(rules)
    impl.rejected_at = write.next_seq() if impl.standing is Standing.REJECTED else 0
    impl.refuted = await _refute(write, impl, study) if impl.standing is Standing.REJECTED else []
    if impl.admitted is not None and not impl.is_evidence:
        # Only a recall leaves an accepted run without a verdict.
        if impl.standing is Standing.UNJUDGED:
            await places.keep(write, impl)
        await withdraw(write, impl)
    elif impl.admitted is None and impl.is_evidence:
        await (places.take_back(write, impl) if impl.place else _admit(write, impl, study))
        await _make_precedent(write, impl, study)
    elif impl.standing is Standing.ACCEPTED:
        await places.give_up(write, impl)
    write.revokes |= was is Standing.ACCEPTED or impl.standing is Standing.REJECTED


async def _refute(write: Write, impl: Impl, study: Study) -> list[str]:
    """The templates that gave a rejected run's answer. With no content or no library to ask, its own is one."""
    place = await places.give_up(write, impl)
    # The user agreed to a share of wrong replays, so one of those counts only against the budget.
    within_budget = any(one.budgeted and one.kept for one in impl.replayed)
    refuted = [] if impl.pruned or within_budget else await learning.refute(write, study)
    if place or impl.pruned:
        extraction.link_seeds(write, impl)
        if own := place.template_id if place else impl.template_id:
            refuted.append(own)
    return sorted({*refuted, *impl.kept_drafts})


async def _admit(write: Write, impl: Impl, study: Study) -> None:
    impl.admitted = write.next_seq()
    learned, template = await learning.learn(write, impl, study)
    pattern = await extraction.place(write, impl, study, learned.program, template)
    template = template or learning.found(write, impl, study, learned, pattern)
    impl.template_id = template.id
    await learning.compare_rivals(write, study, template)


async def _make_precedent(write: Write, impl: Impl, study: Study) -> None:
    if impl.pruned:
        return
    impl.boundary_id = (await write.ensure(Boundary, study.boundary_id, scope=study.scope)).id
    if study.wording_id:
        await write.ensure(Wording, study.wording_id, scope=study.scope, text=wording_text(study.work))
        impl.wording_id = study.wording_id


async def withdraw(write: Write, impl: Impl) -> None:
    """A template and a set of constraints cannot subtract a run, so they are rebuilt from those that remain."""
    for pattern_id in (impl.pattern_id, impl.abandoned_id):
        if pattern := await write.get(PatternTemplate, pattern_id):
            start_rebuild(write, pattern)
            if pattern.founder_id == impl.id:
                pattern.founder_id = None
                write.unlink(pattern.id, "DERIVED_FROM")
                set_former_founders(write, pattern, [*pattern.former_founders, impl.id])
    if template := await write.get(Template, impl.template_id):
        start_rebuild(write, template)
    write.unlink(impl.id, "INSTANCE_OF")
    if impl.place is None:
        extraction.link_seeds(write, impl)
    impl.admitted = impl.pattern_id = impl.abandoned_id = impl.template_id = None
    impl.boundary_id = impl.wording_id = impl.surface = impl.delta = None
    impl.founder = False
