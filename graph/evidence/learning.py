"""Feeds judged runs to the template learner, and keeps its templates' nodes."""

from wellworn.core import templates
from wellworn.core.captions import template_caption
from wellworn.graph.evidence.crystallization import end_of
from wellworn.graph.evidence.study import Study
from wellworn.graph.storage.patterns import PatternTemplate
from wellworn.graph.storage.rows import derived_id
from wellworn.graph.storage.runs import Impl
from wellworn.graph.storage.templates import Template, TemplateState
from wellworn.graph.storage.write import Write


async def learn(write: Write, impl: Impl, study: Study) -> tuple[templates.Template, Template | None]:
    """The template for which an accepted run is evidence, and its node unless the run founds it."""
    library, rules = await write.library(study.scope), write.policy(study.scope).rules
    new_id = derived_id("tpl", impl.id, impl.admitted)
    while True:
        template_id = library.learn(study.lesson(rules), new_id)
        row = None if template_id == new_id else await write.template(study.scope, template_id)
        if row is None or await end_of(write, row) is None:
            learned = library.template(template_id)
            assert learned is not None
            return learned, row
        # An expired template is retired with this commit, and the run founds its successor.
        write.unsettle(row)
        library.remove_template(template_id)


def found(
    write: Write, impl: Impl, study: Study, learned: templates.Template, pattern: PatternTemplate
) -> Template:
    return write.put(
        Template(
            id=learned.id,
            tenant=write.tenant,
            name=template_caption(learned.program),
            seq=write.next_seq(),
            scope=study.scope,
            origin=impl.namespace,
            founder_id=impl.id,
            pattern_id=pattern.id,
            node_type=impl.node_type,
            layer=study.work.layer,
            program=learned.program,
            guard=learned.guard,
            founded_at=write.now,
        )
    )


async def refute(write: Write, study: Study) -> list[str]:
    """The templates that would have given a rejected run's answer."""
    library = await write.library(study.scope)
    return library.refute(study.lesson(write.policy(study.scope).rules))


async def compare_rivals(write: Write, study: Study, template: Template) -> None:
    """Of the crystallized templates that give this run's answer, only the one that compresses best stays so."""
    library, rivals = await write.library(study.scope), []
    if template.state is not TemplateState.CRYSTALLIZED or library.tested <= {template.id}:
        return
    lesson = study.lesson(write.policy(study.scope).rules)
    for offer in {
        one.template.id: one for one in library.offers(lesson.start) if lesson.begins_with(one)
    }.values():
        row = await write.template(study.scope, offer.template.id)
        if row and row.state is TemplateState.CRYSTALLIZED and not row.outdone_by:
            rivals.append((offer.template.guard.compression, row.id, row))
    rivals.sort()
    for compression, _, row in rivals[1:]:
        if compression > rivals[0][0]:
            write.unsettle(row).outdone_by = rivals[0][1]
