"""Computes the crystallization criteria (C1 to C4) of changed templates.

A Cypher query then sets their state.
"""

from wellworn.core.evidence.criteria import Criterion, criteria
from wellworn.core.evidence.trust import trust
from wellworn.core.policy import Policy
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.templates import Context, Template, TemplateState
from wellworn.graph.nodes.trust import Trust
from wellworn.graph.unit_of_work import Write


def criteria_of(template: Template, contributor: Trust | None, policy: Policy, today: int) -> list[Criterion]:
    verdicts = template.verdicts if policy.own_verdicts else contributor.verdicts if contributor else ()
    return criteria(
        policy,
        trust=trust(verdicts, today, policy.half_life_days),
        observations=template.observations,
        compression=template.guard.compression,
        pairs=len(template.pairs),
        crystallized=template.state is TemplateState.CRYSTALLIZED,
    )


async def retirement_reason(write: Write, template: Template) -> str | None:
    """Why the template must be retired, or None if it may still gain evidence."""
    if template.ended:
        return template.ended
    if write.policy(template.scope).expired(template.founded_at, write.now):
        return "expired"
    pattern_cache = await write.tenant_cache.pattern_cache(template.node_type, template.layer)
    pattern = write.get_cached(PatternTemplate, template.pattern_id, pattern_cache.rows)
    if pattern is None and write.tenant_cache.has_cold:
        pattern = await write.get(PatternTemplate, template.pattern_id)
    if pattern is None:
        return "its pattern is gone"
    return "expired" if write.policy(write.tenant).expired(pattern.founded_at, write.now) else pattern.closed


async def recheck_templates_of_actor(write: Write, changed: Trust) -> None:
    """When an actor's trust crosses a threshold, the templates that rest on it are judged again."""
    policies, original = write.policies.all(), write.original(changed)
    half_life = write.policy(write.tenant).half_life_days
    before = trust(original.verdicts if original else (), write.today, half_life)
    after = trust(changed.verdicts, write.today, half_life)
    if any(before < policy.trust <= after for policy in policies):
        state, observations = TemplateState.LEARNING, min(policy.observations for policy in policies)
    elif any(after < policy.trust_floor <= before for policy in policies):
        state, observations = TemplateState.CRYSTALLIZED, 0
    else:
        return
    await write.flush()
    ids = await write.tx.run(
        "templates/trusting", id=changed.id, state=state.value, observations=observations
    )
    await write.fetch(ids)
    for template_id in ids:
        write.mark_for_transition(write.rows[template_id])


async def apply_template_transitions(write: Write, templates: list[Template]) -> None:
    await write.save_learned()
    cases = [case for template in templates if (case := await _transition_input(write, template))]
    if not cases:
        return
    await write.flush()
    moves = await write.tx.run(
        "templates/transition", templates=cases, now=write.now, seq=write.next_seq(len(cases))
    )
    for template_id, name in moves:
        template, state = write.rows[template_id], TemplateState(name)
        assert isinstance(template, Template)
        write.note_transition(template, state)
        write.revokes |= state is not TemplateState.CRYSTALLIZED
        if state is TemplateState.RETIRED:
            (await write.library(template.scope)).remove_template(template.id)
            await delete_contexts(write, template)


async def _transition_input(write: Write, template: Template) -> dict[str, object] | None:
    """The template's input to `templates/transition`, or None if it has too little evidence to change state."""
    policy, ended = write.policy(template.scope), await retirement_reason(write, template)
    young = template.state is TemplateState.LEARNING and template.observations < policy.observations
    if young and not ended and not template.replays:
        return None
    rival = await write.get(Template, template.outdone_by)
    if rival is None or rival.state is not TemplateState.CRYSTALLIZED:
        template.outdone_by = None
    figures = criteria_of(template, await write.get(Trust, template.trust_id), policy, write.today)
    return {
        "id": template.id,
        "ended": ended,
        "contradicted": bool(template.contradictions),
        "criteria": [{"code": c.code, "value": c.value, "met": c.met, "text": str(c)} for c in figures],
        "rejectedReplays": sum(not held for _, held in template.replays[-policy.retire_window :]),
        "retireRejections": policy.retire_rejections,
    }


async def delete_contexts(write: Write, template: Template) -> None:
    for context in await write.select(Context, "templates/contexts", id=template.id):
        write.delete(context)
