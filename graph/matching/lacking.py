"""Explains why work does not replay: first the main cause and its best fix, then the details."""

from wellworn.core.policy import PRESETS
from wellworn.core.templates.rules import is_ignorable
from wellworn.graph.matching import strict
from wellworn.graph.matching.context import MatchContext, Proposal
from wellworn.graph.matching.decision import Decision

_BUDGETS = (0.02, 0.05)
_MIN_SAVINGS_TO_SUGGEST = 0.05


def lacking(decision: Decision) -> list[str]:
    if decision.replay or decision.audit:
        return []
    context, best = decision.context, decision.best
    if best and best.lender:
        return [f"The template is lent by {best.lender}. Only this project's own runs can make work replay."]
    forbidden = list(context.forbidden(best.outcome)) if best else []
    causes = [*context.withheld, *forbidden, *context.over_budget] or [_advice(context, best)]
    return list(dict.fromkeys([*causes, *(strict.obstacles(context, best) if best else ())]))


def _advice(context: MatchContext, best: Proposal | None) -> str:
    measurement = context.measurement
    if best and (advice := _template_advice(context, best)):
        return advice
    if not (best or (measurement and measurement.rows)):
        return (
            "No run of this node type, with these dependencies and conventions, has been recorded in this "
            "project and environment. Record each run after your model answers."
        )
    if best:
        cause = "Strict replay needs this very work to have been accepted, and its template to be proven."
    elif measurement and not measurement.accepted:
        cause = "No run of this node type has been accepted by a verdict, so there are no drafts or strict replays."
    else:
        cause = "No accepted answer can be filled from this work."
    for budget in _BUDGETS:
        if measurement and (share := measurement.calibration.savings(budget)) >= _MIN_SAVINGS_TO_SUGGEST:
            return f"{cause} Set an error budget: a maxError of {budget:g} would save about {share:.0%} of calls."
    if best:
        return f"{cause} For new work, set an error budget (maxError), or check drafts with a conclusive verifier."
    return f"{cause} Set an error budget (maxError), and work replays once answers prove predictable."


def _template_advice(context: MatchContext, best: Proposal) -> str | None:
    template, library = best.template, context.scope.library
    learned = library.template(template.id)
    if learned and (path := library.likely_noise(context.thread, learned)) and is_ignorable(path):
        return f"{path} differs in every run. If it never bears on the answer, add it to the policy's ignore."
    unmet = {criterion.code for criterion in strict.unmet_criteria(context, template)}
    if "C4" in unmet and template.observations >= PRESETS["solo"]["observations"]:
        return (
            "All of its evidence is from one actor and one evaluator. Add a second of either, "
            "or set the solo preset, and work that was accepted before replays."
        )
    return None
