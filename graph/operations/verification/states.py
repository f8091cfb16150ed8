"""Checks each state against its figures. Between the demotion and promotion bounds, two states are valid."""

from collections import defaultdict
from collections.abc import Iterator

from wellworn.core.policy import Policy
from wellworn.graph.learning.crystallization import criteria_of
from wellworn.graph.learning.promotion import SPEC_NODES
from wellworn.graph.nodes.patterns import PatternTemplate, PromotionState
from wellworn.graph.nodes.templates import Template, TemplateState
from wellworn.graph.nodes.trust import Trust
from wellworn.graph.operations.verification.recount import Difference, Node, Recount


def spec_nodes(recount: Recount) -> dict[str, set[str]]:
    """For each pattern, as many of the spec nodes that its runs implement as validation may need."""
    found: dict[str, set[str]] = defaultdict(set)
    for node in recount.nodes():
        for pattern_id in node.linked("INSTANCE_OF") if node.properties["kind"] == "Impl" else ():
            if len(found[pattern_id]) < SPEC_NODES:
                found[pattern_id].update(node.linked("IMPLEMENTS"))
    return found


def check_pattern(node: Node, pattern: PatternTemplate, policy: Policy, specs: int) -> Iterator[Difference]:
    allowed = _promotion_states(node, pattern, policy, specs)
    if pattern.state not in allowed:
        yield from node.differs("state", pattern.state, " or ".join(allowed))


def _promotion_states(node: Node, pattern: PatternTemplate, policy: Policy, specs: int) -> list[str]:
    figures = pattern.derived()
    reasons = pattern.withdrawn, pattern.closed, pattern.deprecated_for, figures["recalledFor"]
    if any(reasons) or node.linked("SUPERSEDED_BY"):
        return [PromotionState.DEPRECATED]
    if pattern.terms:
        return [PromotionState.CANDIDATE if figures["upper"] < policy.demote_bound else pattern.terms.state]
    too_few_specs = policy.validate_projects == 1 and pattern.code and specs < SPEC_NODES
    if figures["unmodifiedProjects"] < policy.validate_projects or too_few_specs:
        return [PromotionState.CANDIDATE]
    widely_used = len(pattern.projects) >= policy.promote_projects and pattern.uses >= policy.promote_uses
    if not widely_used or figures["lower"] < policy.demote_bound:
        return [PromotionState.VALIDATED]
    if figures["lower"] >= policy.promote_bound:
        return [PromotionState.PROMOTED]
    return [PromotionState.VALIDATED, PromotionState.PROMOTED]


def check_template(
    recount: Recount, node: Node, template: Template, policy: Policy, day: int
) -> Iterator[Difference]:
    """Skips retired templates, whose reason may no longer hold, and those being rebuilt, which have no figures."""
    if template.state is TemplateState.RETIRED or template.pending:
        return
    rejected = sum(not held for _, held in template.replays[-policy.retire_window :])
    figures = criteria_of(template, recount.get(Trust, template.trust_id), policy, day)
    if template.ended or rejected >= policy.retire_rejections:
        state = TemplateState.RETIRED
    elif all(criterion.met for criterion in figures) and not (template.outdone_by or template.contradictions):
        state = TemplateState.CRYSTALLIZED
    else:
        state = TemplateState.LEARNING
    yield from node.differs("state", template.state, state)


def check_guard(node: Node, template: Template) -> Iterator[Difference]:
    """A guard may count fewer runs than its template (a rebuild skips pruned ones), but never more."""
    if template.pending or template.state is TemplateState.RETIRED:
        return
    if (stored := template.guard.observations) > template.observations:
        yield from node.differs("guard's observations", stored, f"at most {template.observations}")
