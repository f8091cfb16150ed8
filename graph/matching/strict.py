"""Strict replay: a crystallized template answers exactly the same work that an independent run answered."""

from collections.abc import Iterator

from wellworn.core.evidence.criteria import Criterion
from wellworn.core.evidence.trust import day_of
from wellworn.core.namespace import scope_of
from wellworn.core.work import Outcome
from wellworn.graph.learning.crystallization import criteria_of
from wellworn.graph.matching.audits import replay_or_audit
from wellworn.graph.matching.context import MatchContext, Proposal
from wellworn.graph.matching.decision import Decision, Level
from wellworn.graph.nodes.questions import Question
from wellworn.graph.nodes.templates import FailedAudits, Template, TemplateState, failed_audits_id
from wellworn.graph.nodes.trust import Trust

_RUNS_OF_A_NEW_ANSWER = 3


async def replay(context: MatchContext) -> Decision | None:
    offers = [offer for offer in context.offers if _is_crystallized(context, offer.template.id)]
    if not offers:
        return None
    questions = await context.tenant_cache.questions(scope_of(context.work.namespace))
    question = context.question = context.dispute or await questions.get(context.question_id)
    for offer in offers if question else ():
        assert question is not None
        answer = context.answer(offer.outcome)
        if answer not in question.accepted or (proposal := context.propose(offer, draft=False)) is None:
            continue
        template = proposal.template
        proposal.confidence = (template.observations + 1) / (
            template.observations + template.failed_audits + 2
        )
        proposal.sources = tuple(dict.fromkeys(filter(None, [question.run_id, *proposal.sources])))
        if next(obstacles(context, proposal), None):
            context.known.append(proposal)
            continue
        unconfirmed = question.given[answer][1] < max(_failed_audits(context), default=0)
        return replay_or_audit(
            context,
            proposal,
            Level.L1,
            f"This very work was accepted before, and its template has {template.observations} observations.",
            source=template.id,
            last_audit=template.audits,
            rate=1.0 if unconfirmed else context.policy.audit_rate,
        )
    return None


def _is_crystallized(context: MatchContext, template_id: str) -> bool:
    template = context.scope.template(template_id)
    return template is not None and template.state is TemplateState.CRYSTALLIZED


def _failed_audits(context: MatchContext) -> list[int]:
    row = context.scope.rows.get(failed_audits_id(scope_of(context.work.namespace), context.work.node_type))
    return list(row.runs.values()) if isinstance(row, FailedAudits) else []


def unmet_criteria(context: MatchContext, template: Template) -> list[Criterion]:
    contributor = context.tenant_cache.resident(Trust, template.trust_id)
    return [c for c in criteria_of(template, contributor, context.policy, day_of(context.now)) if not c.met]


def obstacles(context: MatchContext, proposal: Proposal) -> Iterator[str]:
    """The reasons why a proposal may not be strictly replayed. It is replayed only if there are none."""
    template, question = proposal.template, context.question or context.dispute
    yield from map(str, unmet := unmet_criteria(context, template))
    if template.state is not TemplateState.CRYSTALLIZED:
        if not unmet:
            yield (
                "A rival compresses better."
                if template.outdone_by
                else "The template is not crystallized yet."
            )
    elif question is None or context.answer(proposal.outcome) not in question.accepted:
        yield "This very work has not been accepted with this answer, and strict replay takes no new values."
    if question and len(question.accepted) > 1 and not _is_new_answer(context, question, proposal.outcome):
        yield "This work has had two different accepted answers."
    step = str(len(context.work.steps) - template.program.given)
    own = template.observations - template.copied.get(step, 0)
    if own < context.policy.observations <= template.observations:
        yield f"Only {own} of the template's runs took this step independently; the rest copied an offer."
    yield from context.forbidden(proposal.outcome)


def _is_new_answer(context: MatchContext, question: Question, outcome: Outcome) -> bool:
    """Whether the right answer has changed: an audit failed after all other answers and before this one."""
    answer = context.answer(outcome)
    if question.accepted.get(answer, 0) < _RUNS_OF_A_NEW_ANSWER:
        return False
    last_other = max(last for other, (_, last) in question.given.items() if other != answer)
    return any(last_other < seq <= question.given[answer][0] for seq in _failed_audits(context))
