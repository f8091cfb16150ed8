"""Updates a run's standing (accepted, rejected or unjudged) from its verdicts, and what it is evidence for."""

from wellworn.core.evidence.trust import day_of
from wellworn.core.evidence.verdicts import Standing, is_conclusive, is_repeat, standing_of
from wellworn.core.work import Verdict
from wellworn.graph.learning import (
    active_recalls,
    cold_storage,
    examples,
    pattern_assignment,
    sums,
    suspended_evidence,
    template_learning,
)
from wellworn.graph.learning.founders import set_former_founders
from wellworn.graph.learning.rebuilding import start_rebuild
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.precedents import Boundary, Wording, wording_text
from wellworn.graph.nodes.runs import Evaluator, Impl, evaluator_id
from wellworn.graph.nodes.templates import Template
from wellworn.graph.unit_of_work import Write


async def add_verdict(
    write: Write, impl: Impl, analysis: RunAnalysis, verdict: Verdict, *, with_run: bool
) -> None:
    # A repeated rejection also waits for other workers, since the first attempt may not have finished
    # waiting.
    write.revokes |= not verdict.accepted
    if not is_repeat(verdict, impl.verdicts, with_run=with_run):
        impl.verdicts = [*impl.verdicts, verdict]
        await recompute_evidence(write, impl, analysis)
    elif impl.admitted is not None:
        # A repeated accept waits too if the original write withdrew something, as a conflicting answer does.
        write.revokes |= await write.revoked_at(impl.admitted)


async def recompute_evidence(
    write: Write, impl: Impl, analysis: RunAnalysis, *, counted: bool = True
) -> None:
    """Subtract the run from the running sums, recompute its standing, and add it again."""
    if counted:
        await sums.count(write, impl, -1)
    else:
        await active_recalls.apply_active_recalls(write, impl, analysis.run)
    await add_evaluators(write, impl)
    verdicts = await active_recalls.valid_verdicts(write, impl)
    was, impl.standing, impl.recalled = impl.standing, standing_of(verdicts), bool(impl.recalls)
    unreadable = impl.pruned and was is not Standing.ACCEPTED and impl.place is None
    if impl.standing is Standing.ACCEPTED and (impl.recalled or unreadable):
        impl.standing = Standing.UNJUDGED
    was_conclusive = impl.conclusive
    # A pruned run has no content to learn from, so a later conclusive verdict cannot make its copies
    # evidence.
    learnable = not impl.pruned or was_conclusive or impl.place is not None
    impl.conclusive = impl.standing is Standing.ACCEPTED and learnable and is_conclusive(verdicts)
    impl.evaluators = sorted(verdict.evaluator for verdict in verdicts)
    judged_at = max(
        (verdict.at.timestamp() if verdict.at else write.now for verdict in verdicts), default=impl.at
    )
    impl.day = day_of(min(impl.at, judged_at))
    if impl.standing is not was or (impl.copied and impl.conclusive is not was_conclusive):
        await _apply_standing_change(write, impl, analysis, was)
    if analysis.sampled or impl.examples:
        await examples.update_examples(write, impl, analysis)
    await sums.count(write, impl, 1)


async def add_evaluators(write: Write, impl: Impl) -> None:
    for verdict in impl.verdicts:
        await write.ensure(Evaluator, evaluator_id(write.tenant, verdict.evaluator), name=verdict.evaluator)


async def _apply_standing_change(write: Write, impl: Impl, analysis: RunAnalysis, was: Standing) -> None:
    if not impl.pruned:
        rules = write.policy(analysis.scope).rules
        impl.answers = [] if impl.standing is Standing.UNJUDGED else analysis.answers(rules)
        if impl.answers:
            await cold_storage.warm_matching(write, analysis)
    impl.rejected_at = write.next_seq() if impl.standing is Standing.REJECTED else 0
    impl.refuted = await _refute(write, impl, analysis) if impl.standing is Standing.REJECTED else []
    if impl.admitted is not None and not impl.is_evidence:
        # Only a recall leaves an accepted run without a verdict.
        if impl.standing is Standing.UNJUDGED:
            await suspended_evidence.suspend(write, impl)
        await withdraw(write, impl)
    elif impl.admitted is None and impl.is_evidence:
        await (
            suspended_evidence.restore(write, impl) if impl.place else _add_as_evidence(write, impl, analysis)
        )
        await _make_precedent(write, impl, analysis)
    elif impl.standing is Standing.ACCEPTED:
        await suspended_evidence.discard(write, impl)
    write.revokes |= was is Standing.ACCEPTED or impl.standing is Standing.REJECTED


async def _refute(write: Write, impl: Impl, analysis: RunAnalysis) -> list[str]:
    """The templates that gave a rejected run's answer.

    A pruned or suspended run's own template is included.
    """
    place = await suspended_evidence.discard(write, impl)
    # The user agreed to a share of wrong replays, so one of those counts only against the budget.
    within_budget = any(one.budgeted and one.kept for one in impl.replayed)
    refuted = (
        [] if impl.pruned or within_budget else await template_learning.templates_that_gave(write, analysis)
    )
    if place or impl.pruned:
        pattern_assignment.link_seeds(write, impl)
        if own := place.template_id if place else impl.template_id:
            refuted.append(own)
    return sorted({*refuted, *impl.kept_drafts})


async def _add_as_evidence(write: Write, impl: Impl, analysis: RunAnalysis) -> None:
    impl.admitted = write.next_seq()
    learned, template = await template_learning.learn(write, impl, analysis)
    pattern = await pattern_assignment.assign_pattern(write, impl, analysis, learned.program, template)
    template = template or template_learning.create_template(write, impl, analysis, learned, pattern)
    impl.template_id = template.id
    await template_learning.compare_rivals(write, analysis, template)


async def _make_precedent(write: Write, impl: Impl, analysis: RunAnalysis) -> None:
    if impl.pruned:
        return
    impl.boundary_id = (await write.ensure(Boundary, analysis.boundary_id, scope=analysis.scope)).id
    if analysis.wording_id:
        await write.ensure(
            Wording, analysis.wording_id, scope=analysis.scope, text=wording_text(analysis.work)
        )
        impl.wording_id = analysis.wording_id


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
        pattern_assignment.link_seeds(write, impl)
    impl.admitted = impl.pattern_id = impl.abandoned_id = impl.template_id = None
    impl.boundary_id = impl.wording_id = impl.surface = impl.delta = None
    impl.founder = False
