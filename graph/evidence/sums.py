"""What one run adds to the running sums. It depends on the run's node alone, so it can be taken out exactly."""

from collections.abc import Mapping
from functools import lru_cache

from wellworn.core.canonical import digest
from wellworn.core.namespace import project_of, scope_of
from wellworn.core.trust import tallied
from wellworn.core.verdicts import Standing
from wellworn.graph.reports import tallies
from wellworn.graph.storage.ledgers import Boundary, Question, Trust, Wording, trust_id
from wellworn.graph.storage.patterns import PatternTemplate
from wellworn.graph.storage.runs import Impl
from wellworn.graph.storage.templates import Template
from wellworn.graph.storage.write import Write


def bumped(counts: Mapping[str, int], changes: Mapping[str, int], sign: int) -> dict[str, int]:
    result = dict(counts)
    for key, change in changes.items():
        result[key] = result.get(key, 0) + sign * change
        if not result[key]:
            del result[key]
    return result


async def count(write: Write, impl: Impl, sign: int) -> None:
    """Add the run (sign 1), or take it out (sign -1)."""
    for place, counts in tallies.of_run(impl):
        write.tallied[place].add(counts, sign, impl.at)
    if impl.standing is Standing.UNJUDGED:
        return
    accepted = impl.standing is Standing.ACCEPTED
    await questions(write, impl, sign)
    await _templates(write, impl, accepted, sign)
    # A recalled run that was rejected still bars its answer, and counts against no pattern or actor.
    if impl.recalled:
        return
    await _patterns(write, impl, accepted, sign)
    if not impl.replayed:
        trust = await write.ensure(
            Trust, trust_id(impl.tenant, impl.actor, impl.domain), actor=impl.actor, domain=impl.domain
        )
        write.unsettle(trust).verdicts = tallied(trust.verdicts, impl.day, accepted, sign)
    for row in (await write.get(Boundary, impl.boundary_id), await write.get(Wording, impl.wording_id)):
        if row:
            row.runs += sign


async def questions(write: Write, impl: Impl, sign: int) -> None:
    for question_id, answer in impl.answers:
        question = await write.ensure(Question, question_id, scope=scope_of(impl.namespace))
        if impl.standing is Standing.ACCEPTED:
            write.revokes |= sign > 0 and bool(question.accepted) and answer not in question.accepted
            question.accepted = bumped(question.accepted, {answer: 1}, sign)
        else:
            question.rejected = bumped(question.rejected, {answer: 1}, sign)


async def _patterns(write: Write, impl: Impl, accepted: bool, sign: int) -> None:
    if joined := await write.get(PatternTemplate, impl.pattern_id):
        write.unsettle(joined).observations += sign
        joined.support = bumped(joined.support, {f"{project_of(impl.namespace)} {impl.surface}": 1}, sign)
        if not impl.founder:
            joined.uses += sign
            joined.successes += sign * (impl.attempts == 1)
    if impl.seed_id != impl.pattern_id and (seed := await write.get(PatternTemplate, impl.seed_id)):
        write.unsettle(seed).uses += sign
        # A run cannot join a copy, or from a project that opted out a shared pattern, though it keeps to it.
        kept = accepted and impl.abandoned_id is None
        seed.abandoned += sign * (accepted and not kept)
        seed.successes += sign * (kept and impl.attempts == 1)


async def _templates(write: Write, impl: Impl, accepted: bool, sign: int) -> None:
    scope = scope_of(impl.namespace)
    for template_id in filter(None, [impl.template_id, *impl.refuted]):
        if template := await write.template(scope, template_id):
            write.unsettle(template).verdicts = tallied(template.verdicts, impl.day, accepted, sign)
            if accepted:
                _observe(template, impl, sign)
    for replay in impl.replayed:
        if template := await write.template(scope, replay.template):
            held = accepted and replay.kept
            others = [entry for entry in template.replays if entry[0] != impl.id]
            window = write.policy(scope).retire_window
            write.unsettle(template).replays = [*others, (impl.id, held)][-window:] if sign > 0 else others
            template.audits += sign * replay.audit
            template.failed_audits += sign * (replay.audit and not held)


@lru_cache(maxsize=4096)
def _pair(actor: str, evaluator: str) -> str:
    return digest([actor, evaluator], size=6)


def _observe(template: Template, impl: Impl, sign: int) -> None:
    template.observations += sign
    template.contributors = bumped(
        template.contributors, {trust_id(impl.tenant, impl.actor, impl.domain): 1}, sign
    )
    pairs = {_pair(impl.actor, evaluator): 1 for evaluator in impl.evaluators}
    template.pairs = bumped(template.pairs, pairs, sign)
