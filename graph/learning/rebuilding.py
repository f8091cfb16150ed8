"""Rebuilds a template's guard or a pattern's constraints from the remaining runs, after evidence is removed."""

from wellworn.core.patterns.constraints import Constraints
from wellworn.core.templates import TrainingExample
from wellworn.graph.learning import cold_storage, sums
from wellworn.graph.learning.active_recalls import stays_accepted
from wellworn.graph.learning.crystallization import delete_contexts
from wellworn.graph.learning.founders import remove_founder, set_former_founders
from wellworn.graph.learning.opt_out import private_project, update_ownership
from wellworn.graph.learning.pattern_assignment import derive_from_founder
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.nodes.templates import Template, TemplateState
from wellworn.graph.unit_of_work import PAGE, Write

_NOT_BEGUN = -1


def start_rebuild(write: Write, row: PatternTemplate | Template) -> None:
    """Start or restart a paged rebuild. A template is suspended until its rebuild ends."""
    row.rebuilt_to = _NOT_BEGUN
    write.resume(row)


async def _next_page(write: Write, row: PatternTemplate | Template, query: str) -> list[Impl]:
    # Runs accepted after the rebuild began are added when they arrive, so the rebuild stops before them.
    if row.rebuilt_to == _NOT_BEGUN:
        row.rebuild_until = write.next_seq()
    page = await write.select(
        Impl, query, id=row.id, after=row.rebuilt_to, until=row.rebuild_until, limit=PAGE
    )
    if len(page) < PAGE:
        row.pending = None
    else:
        row.rebuilt_to = page[-1].admitted or 0
    write.mark_for_transition(row)
    return page


async def rebuild_pattern(write: Write, pattern: PatternTemplate) -> None:
    if pattern.origin_id:  # A copy of a shared pattern has no local runs to rebuild from.
        pattern.pending = None
        return
    if pattern.rebuilt_to == _NOT_BEGUN:
        update_ownership(write, pattern)
        pattern.constraints = pattern.pruned_constraints or Constraints()
        await _remove_opted_out_founder(write, pattern)
    for impl in await _next_page(write, pattern, "patterns/evidence"):
        if impl.pruned or private_project(write, impl.namespace) != pattern.only:
            continue
        analysis = RunAnalysis(impl.run())
        if impl.pattern_id != pattern.id:
            pattern.constraints = pattern.constraints.abandoned(analysis.work)
            continue
        pattern.constraints = pattern.constraints.widened(analysis.work, analysis.run.constraints)
        if pattern.founder_id is None and stays_accepted(write, impl):
            await sums.count(write, impl, -1)
            derive_from_founder(write, pattern, impl, analysis)
            await sums.count(write, impl, 1)


async def _remove_opted_out_founder(write: Write, pattern: PatternTemplate) -> None:
    founder = await write.get(Impl, pattern.founder_id) if pattern.muted else None
    if founder and private_project(write, founder.namespace) != pattern.only:
        await remove_founder(write, pattern, founder)
        set_former_founders(write, pattern, [*pattern.former_founders, founder.id])


async def rebuild_template(write: Write, template: Template) -> None:
    library, beginning = await write.library(template.scope), template.rebuilt_to == _NOT_BEGUN
    if template.cold and library.template(template.id) is None:
        library.put_template(template.learned())
    if (
        not template.observations
        or library.template(template.id) is None
        or template.state is TemplateState.RETIRED
    ):
        library.remove_template(template.id)
        await delete_contexts(write, template)
        template.guard, template.pending = template.guard.emptied(), None
        if template.observations or template.set_aside:
            write.mark_for_transition(template)
        else:
            write.delete(template)
        return
    if beginning:
        library.reset(template.id)
        await delete_contexts(write, template)
    page = await _next_page(write, template, "templates/evidence")
    if beginning and page:
        template.origin, template.founder_id = page[0].namespace, page[0].id
    rules = write.policy(template.scope).rules
    for impl in (impl for impl in page if not impl.pruned):
        library.relearn(template.id, TrainingExample(impl.run(), rules))
    if template.cold:
        await cold_storage.keep_cold(write, template)
