"""Remembers a recalled run's pattern and template in `Impl.place`, so that an undo restores it without
relearning.
"""

from wellworn.graph.learning.founders import remove_founder, set_former_founders
from wellworn.graph.learning.rebuilding import start_rebuild
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.runs import Impl, SuspendedEvidence
from wellworn.graph.nodes.templates import Template, TemplateState
from wellworn.graph.unit_of_work import Write


async def suspend(write: Write, impl: Impl) -> None:
    impl.place = SuspendedEvidence(**impl.pick(SuspendedEvidence.model_fields))
    for row in await _pattern_and_template(write, impl.place):
        row.set_aside += 1


async def discard(write: Write, impl: Impl) -> SuspendedEvidence | None:
    """Clear and return the run's suspended evidence, and start rebuilds of its pattern and template."""
    place, impl.place = impl.place, None
    for row in await _pattern_and_template(write, place) if place else ():
        write.mark_for_transition(row).set_aside -= 1
        start_rebuild(write, row)
    return place


async def restore(write: Write, impl: Impl) -> None:
    place = await discard(write, impl)
    assert place is not None
    for name, value in place.model_dump().items():
        setattr(impl, name, value)
    if seed := await write.get(PatternTemplate, impl.abandoned_id):
        start_rebuild(write, seed)
    if (template := await write.get(Template, impl.template_id)) and not template.observations:
        await _return_to_library(write, template)
    if pattern := await write.get(PatternTemplate, impl.pattern_id):
        write.link(impl.id, "INSTANCE_OF", pattern.id)
        await _restore_founder(write, pattern, impl)


async def _pattern_and_template(write: Write, place: SuspendedEvidence) -> list[PatternTemplate | Template]:
    rows = [await write.get(PatternTemplate, place.pattern_id), await write.get(Template, place.template_id)]
    return [row for row in rows if isinstance(row, PatternTemplate | Template)]


async def _return_to_library(write: Write, template: Template) -> None:
    if template.state is TemplateState.RETIRED:
        return
    library = await write.library(template.scope)
    library.put_template(template.learned())


async def _restore_founder(write: Write, pattern: PatternTemplate, impl: Impl) -> None:
    """Remove a later run that replaced this one as the founder. The rebuild then picks the earliest run."""
    if impl.pruned:
        # A pattern cannot be derived from a pruned run, so that is the founder again only if no run replaced
        # it.
        if pattern.founder_id or pattern.former_founders[-1:] != [impl.id]:
            return
        pattern.founder_id, impl.founder = impl.id, True
        write.link(pattern.id, "DERIVED_FROM", impl.id)
    if impl.id in pattern.former_founders:
        set_former_founders(write, pattern, [other for other in pattern.former_founders if other != impl.id])
    replacement = await write.get(Impl, pattern.founder_id)
    if replacement and (replacement.admitted or 0) > (impl.admitted or 0):
        await remove_founder(write, pattern, replacement)
