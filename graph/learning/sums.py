"""What one run adds to the running sums.

This depends only on the run's node, so it can be subtracted exactly.
"""

from functools import lru_cache
from operator import itemgetter

from wellworn.core.canonical import digest
from wellworn.core.evidence.trust import with_verdict_counted
from wellworn.core.evidence.verdicts import Standing
from wellworn.core.namespace import project_of, scope_of
from wellworn.graph.nodes import tallies
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.precedents import Boundary, Wording
from wellworn.graph.nodes.questions import Question
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.nodes.tallies import add_counts
from wellworn.graph.nodes.templates import FailedAudits, Template, failed_audits_id
from wellworn.graph.nodes.trust import Trust, trust_id
from wellworn.graph.unit_of_work import Write

_MAX_RECENT_RUNS = 64


async def count(write: Write, impl: Impl, sign: int) -> None:
    """Add the run (sign 1), or take it out (sign -1)."""
    for place, counts in tallies.of_run(impl):
        write.tallied[place].add(counts, sign, impl.at)
    await _audits(write, impl, sign)
    if impl.standing is Standing.UNJUDGED:
        return
    accepted = impl.standing is Standing.ACCEPTED
    await questions(write, impl, sign)
    await _templates(write, impl, accepted, sign)
    # A recalled run that was rejected still bars its answer, and counts against no pattern or actor.
    if impl.recalled:
        return
    if impl.is_evidence or not accepted:
        await _patterns(write, impl, accepted, sign)
    if not impl.unproven:
        await trust(write, impl, sign)
    for row in (await write.get(Boundary, impl.boundary_id), await write.get(Wording, impl.wording_id)):
        if row:
            row.runs += sign


async def trust(write: Write, impl: Impl, sign: int) -> None:
    row = await write.ensure(
        Trust, trust_id(impl.tenant, impl.actor, impl.domain), actor=impl.actor, domain=impl.domain
    )
    write.mark_for_transition(row).verdicts = with_verdict_counted(
        row.verdicts, impl.day, impl.standing is Standing.ACCEPTED, sign
    )


async def questions(write: Write, impl: Impl, sign: int) -> None:
    for question_id, answer in impl.counted_answers():
        question = await write.ensure(Question, question_id, scope=scope_of(impl.namespace))
        if impl.standing is Standing.REJECTED:
            question.rejected = add_counts(question.rejected, {answer: 1}, sign)
            continue
        write.revokes |= sign > 0 and bool(question.accepted) and answer not in question.accepted
        question.accepted = add_counts(question.accepted, {answer: 1}, sign)
        if sign > 0:
            _record_answer_seq(question, answer, impl.seq)
            question.run_id = question.run_id or impl.id
        else:
            question.given = {one: seqs for one, seqs in question.given.items() if one in question.accepted}
            question.run_id = None if question.run_id == impl.id else question.run_id


def _record_answer_seq(question: Question, answer: str, seq: int) -> None:
    first, last = question.given.get(answer, (seq, seq))
    question.given = question.given | {answer: (min(first, seq), max(last, seq))}


async def bar_failed_audits(write: Write, impl: Impl, sign: int) -> None:
    for question_id, answer in impl.failed_audits():
        question = await write.ensure(Question, question_id, scope=scope_of(impl.namespace))
        question.rejected = add_counts(question.rejected, {answer: 1}, sign)


async def _audits(write: Write, impl: Impl, sign: int) -> None:
    """An audit counts whether or not its run is judged."""
    scope = scope_of(impl.namespace)
    await bar_failed_audits(write, impl, sign)
    for audit in (one for one in impl.replayed if one.audit and not one.budgeted):
        failed = impl.fails(audit)
        if template := await write.template(scope, audit.template):
            write.mark_for_transition(template).audits += sign
            template.failed_audits += sign * failed
            if not audit.kept:
                template.contradictions = _update_recent_runs(
                    template.contradictions, impl.id, impl.seq, sign, template.confirmed_at
                )
        if not audit.kept:
            row = await write.ensure(FailedAudits, failed_audits_id(scope, impl.node_type), scope=scope)
            row.runs = _update_recent_runs(row.runs, impl.id, impl.seq, sign, 0)
        elif sign > 0 and not failed:
            question = await write.get(Question, audit.question)
            if question and audit.answer and audit.answer in question.accepted:
                _record_answer_seq(question, audit.answer, impl.seq)


def _update_recent_runs(runs: dict[str, int], run_id: str, seq: int, sign: int, after: int) -> dict[str, int]:
    """Add a run to `runs` or remove it, and keep only the latest whose `seq` is greater than `after`."""
    changed = runs | {run_id: seq if sign > 0 else 0}
    return dict(
        sorted(((i, n) for i, n in changed.items() if n > after), key=itemgetter(1))[-_MAX_RECENT_RUNS:]
    )


async def _patterns(write: Write, impl: Impl, accepted: bool, sign: int) -> None:
    if joined := await write.get(PatternTemplate, impl.pattern_id):
        write.mark_for_transition(joined).observations += sign
        joined.support = add_counts(joined.support, {f"{project_of(impl.namespace)} {impl.surface}": 1}, sign)
        if not impl.founder:
            joined.uses += sign
            joined.successes += sign * (impl.attempts == 1)
    if impl.seed_id != impl.pattern_id and (seed := await write.get(PatternTemplate, impl.seed_id)):
        write.mark_for_transition(seed).uses += sign
        # A run can match its seed without joining it: the seed may be a copy from another tenant, or the
        # run's project may have opted out. That still counts as a success.
        kept = accepted and impl.abandoned_id is None
        seed.abandoned += sign * (accepted and not kept)
        seed.successes += sign * (kept and impl.attempts == 1)


async def _templates(write: Write, impl: Impl, accepted: bool, sign: int) -> None:
    scope = scope_of(impl.namespace)
    for template_id in filter(None, [impl.template_id, *impl.refuted]):
        if template := await write.template(scope, template_id):
            write.mark_for_transition(template).verdicts = with_verdict_counted(
                template.verdicts, impl.day, accepted, sign
            )
            if accepted:
                _observe(template, impl, sign)
            else:
                template.rejections = _update_recent_runs(
                    template.rejections, impl.id, impl.rejected_at, sign, template.confirmed_at
                )
    if sign > 0 and impl.is_evidence:
        for template_id in filter(None, [None if impl.unproven else impl.template_id, *impl.confirms]):
            template = await write.template(scope, template_id)
            if template and (
                template.id == impl.template_id or template.rejections or template.contradictions
            ):
                _confirm(write.mark_for_transition(template), impl)
    for template_id in {one.template for one in impl.replayed if one.kept and not one.budgeted}:
        if template := await write.template(scope, template_id):
            others = [entry for entry in template.replays if entry[0] != impl.id]
            window = write.policy(scope).retire_window
            write.mark_for_transition(template).replays = (
                [*others, (impl.id, accepted)][-window:] if sign > 0 else others
            )


def _confirm(template: Template, impl: Impl) -> None:
    template.confirmed_at = after = max(template.confirmed_at, impl.seq)
    if template.rejections or template.contradictions:
        template.rejections = {run: seq for run, seq in template.rejections.items() if seq > after}
        template.contradictions = {run: seq for run, seq in template.contradictions.items() if seq >= after}


@lru_cache(maxsize=4096)
def _pair(actor: str, evaluator: str) -> str:
    return digest([actor, evaluator], size=6)


def _observe(template: Template, impl: Impl, sign: int) -> None:
    template.observations += sign
    if impl.unproven:
        template.copied = add_counts(template.copied, dict.fromkeys(map(str, impl.unproven), 1), sign)
    template.contributors = add_counts(
        template.contributors, {trust_id(impl.tenant, impl.actor, impl.domain): 1}, sign
    )
    pairs = {_pair(impl.actor, evaluator): 1 for evaluator in impl.evaluators}
    template.pairs = add_counts(template.pairs, pairs, sign)
