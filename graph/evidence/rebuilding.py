"""When evidence is taken away, a template's guard and a pattern's constraints are folded anew, page by page."""

from wellworn.core.constraints import Constraints
from wellworn.core.templates import Lesson
from wellworn.graph.evidence import sums
from wellworn.graph.evidence.crystallization import forget_contexts
from wellworn.graph.evidence.extraction import derive
from wellworn.graph.evidence.founders import set_former_founders, unseat
from wellworn.graph.evidence.privacy import keeper, reconsider
from wellworn.graph.evidence.study import Study
from wellworn.graph.removal.catching import will_stand
from wellworn.graph.storage.patterns import PatternTemplate
from wellworn.graph.storage.runs import Impl
from wellworn.graph.storage.templates import Template, TemplateState
from wellworn.graph.storage.write import PAGE, Write

_NOT_BEGUN = -1


def start_rebuild(write: Write, row: PatternTemplate | Template) -> None:
    """A template is suspended until its rebuild ends."""
    row.rebuilt_to = _NOT_BEGUN
    write.resume(row)


async def _next_page(write: Write, row: PatternTemplate | Template, query: str) -> list[Impl]:
    # Runs accepted after the rebuild began are folded in as they come.
    if row.rebuilt_to == _NOT_BEGUN:
        row.rebuild_until = write.next_seq()
    page = await write.select(
        Impl, query, id=row.id, after=row.rebuilt_to, until=row.rebuild_until, limit=PAGE
    )
    if len(page) < PAGE:
        row.pending = None
    else:
        row.rebuilt_to = page[-1].admitted or 0
    write.unsettle(row)
    return page


async def rebuild_pattern(write: Write, pattern: PatternTemplate) -> None:
    if pattern.origin_id:  # A copy rests on its owner's runs.
        pattern.pending = None
        return
    if pattern.rebuilt_to == _NOT_BEGUN:
        reconsider(write, pattern)
        pattern.constraints = pattern.pruned_constraints or Constraints()
        await _unseat_muted_founder(write, pattern)
    for impl in await _next_page(write, pattern, "patterns/evidence"):
        if impl.pruned or keeper(write, impl.namespace) != pattern.only:
            continue
        study = Study(impl.run())
        if impl.pattern_id != pattern.id:
            pattern.constraints = pattern.constraints.abandoned(study.work)
            continue
        pattern.constraints = pattern.constraints.widened(study.work, study.run.constraints)
        if pattern.founder_id is None and will_stand(write, impl):
            await sums.count(write, impl, -1)
            derive(write, pattern, impl, study)
            await sums.count(write, impl, 1)


async def _unseat_muted_founder(write: Write, pattern: PatternTemplate) -> None:
    founder = await write.get(Impl, pattern.founder_id) if pattern.muted else None
    if founder and keeper(write, founder.namespace) != pattern.only:
        await unseat(write, pattern, founder)
        set_former_founders(write, pattern, [*pattern.former_founders, founder.id])


async def rebuild_template(write: Write, template: Template) -> None:
    library, beginning = await write.library(template.scope), template.rebuilt_to == _NOT_BEGUN
    if (
        not template.observations
        or library.template(template.id) is None
        or template.state is TemplateState.RETIRED
    ):
        library.remove_template(template.id)
        await forget_contexts(write, template)
        template.guard, template.pending = template.guard.emptied(), None
        if template.observations or template.set_aside:
            write.unsettle(template)
        else:
            write.delete(template)
        return
    if beginning:
        library.reset(template.id)
        await forget_contexts(write, template)
    page = await _next_page(write, template, "templates/evidence")
    if beginning and page:
        template.origin, template.founder_id = page[0].namespace, page[0].id
    rules = write.policy(template.scope).rules
    for impl in (impl for impl in page if not impl.pruned):
        library.relearn(template.id, Lesson(impl.run(), rules))
