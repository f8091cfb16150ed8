"""Feeds judged runs to the template learner, and keeps its templates' nodes."""

from wellworn.core import templates
from wellworn.core.patterns.captions import template_caption
from wellworn.graph.learning.crystallization import retirement_reason
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.rows import derived_id
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.nodes.templates import Template, TemplateState
from wellworn.graph.unit_of_work import Write


async def learn(
    write: Write, impl: Impl, analysis: RunAnalysis
) -> tuple[templates.Template, Template | None]:
    """Learn from an accepted run.

    Return its template, and that template's row, or None if the template is new.
    """
    library, rules = await write.library(analysis.scope), write.policy(analysis.scope).rules
    new_id = derived_id("tpl", impl.id, impl.admitted)
    while True:
        template_id = library.learn(analysis.training_example(rules), new_id)
        row = None if template_id == new_id else await write.template(analysis.scope, template_id)
        if row is None or await retirement_reason(write, row) is None:
            learned = library.template(template_id)
            assert learned is not None
            return learned, row
        # An expired template is retired with this commit, and the run founds its successor.
        write.mark_for_transition(row)
        library.remove_template(template_id)


def create_template(
    write: Write, impl: Impl, analysis: RunAnalysis, learned: templates.Template, pattern: PatternTemplate
) -> Template:
    return write.put(
        Template(
            id=learned.id,
            tenant=write.tenant,
            name=template_caption(learned.program),
            seq=write.next_seq(),
            scope=analysis.scope,
            origin=impl.namespace,
            founder_id=impl.id,
            pattern_id=pattern.id,
            node_type=impl.node_type,
            layer=analysis.work.layer,
            program=learned.program,
            guard=learned.guard,
            founded_at=write.now,
        )
    )


async def templates_that_gave(write: Write, analysis: RunAnalysis) -> list[str]:
    """The templates that would have given a rejected run's answer."""
    library = await write.library(analysis.scope)
    return library.refute(analysis.training_example(write.policy(analysis.scope).rules))


async def compare_rivals(write: Write, analysis: RunAnalysis, template: Template) -> None:
    """Of the crystallized templates that give this run's answer, only the one that compresses best stays so."""
    library, rivals = await write.library(analysis.scope), []
    if template.state is not TemplateState.CRYSTALLIZED or library.tested <= {template.id}:
        return
    training_example = analysis.training_example(write.policy(analysis.scope).rules)
    for offer in {
        one.template.id: one
        for one in library.offers(training_example.start)
        if training_example.begins_with(one)
    }.values():
        row = await write.template(analysis.scope, offer.template.id)
        if row and row.state is TemplateState.CRYSTALLIZED and not row.outdone_by:
            rivals.append((offer.template.guard.compression, row.id, row))
    rivals.sort()
    for compression, _, row in rivals[1:]:
        if compression > rivals[0][0]:
            write.mark_for_transition(row).outdone_by = rivals[0][1]
