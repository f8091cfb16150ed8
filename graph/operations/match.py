"""Tries each match level in order, and returns the first result. Matching writes nothing."""

from collections.abc import Sequence
from time import perf_counter

from wellworn.core.namespace import scope_of, tenant_of
from wellworn.core.policy import Zone
from wellworn.core.sizes import Allowance
from wellworn.core.work import Work
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.event_loop import TimeSlicer
from wellworn.graph.matching import borrowing, precedents, predicted, strict
from wellworn.graph.matching.context import MatchContext
from wellworn.graph.matching.decision import Decision, Level


async def match(
    caller: Caller,
    work: Work,
    *,
    development: bool = False,
    max_error: float | None = None,
    replay_only: bool = False,
) -> Decision:
    caller.require(Role.READ, work.namespace)
    began = perf_counter()
    tenant_cache = await caller.tenant_cache(tenant_of(work.namespace))
    needed = scope_of(work.namespace), work.node_type, work.layer, development
    while (partitions := tenant_cache.cached_for_match(*needed)) is None:
        await tenant_cache.scope(needed[0])
        await tenant_cache.pattern_cache(*needed[1:])
        await tenant_cache.examples(*needed[:3])
        tenant_cache = await caller.tenant_cache(
            tenant_cache.tenant
        )  # The lease may have expired while the partitions loaded.
    context = MatchContext(caller, work, development, max_error, tenant_cache, *partitions)
    decision = await strict.replay(context)
    if decision is None:
        predictions = await predicted.predictions_for(context)
        decision = await predicted.replay(predictions)
    if replay_only:
        decision = decision or Decision(context, Zone.CREATE, Level.NONE, "No answer may be replayed.")
    elif not (decision and decision.replay):
        await borrowing.check_shared_seed(context)
    decision = decision or await _adapt(predictions) or await _explore(context) or _create(context)
    caller.store.meter.note(work.namespace, decision.zone, decision.level, perf_counter() - began)
    return decision


async def match_many(
    caller: Caller, works: Sequence[Work], *, development: bool = False, max_error: float | None = None
) -> list[Decision]:
    caller.require(Role.READ)
    decisions: list[Decision] = []
    allowance, slicer = Allowance(), TimeSlicer()
    for work in works:
        if decisions:  # Count the previous decision's size only now, so that a batch of one skips this.
            for proposal in filter(None, (decisions[-1].replay, *decisions[-1].drafts)):
                allowance.spend_on(proposal.outcome)
            await slicer.yield_if_due()
        decisions.append(await match(caller, work, development=development, max_error=max_error))
    return decisions


async def _adapt(predictions: predicted.Predictions) -> Decision | None:
    context = predictions.context
    if Zone.ADAPT not in context.policy.zones:
        return None
    drafts = [draft for draft in await predicted.drafts(predictions) if await context.matches_flags(draft)]
    if drafts := await borrowing.with_loans(context, drafts):
        first = drafts[0]
        if first.lender:
            level, reason = Level.L1, f"A template that {first.lender} lends fits this work"
        elif any(offer.template.id == first.template.id for offer in context.offers):
            level, reason = Level.L1, "A template fits this work, but may not replay"
        else:
            level, reason = Level.L2, "Similar work was accepted here, and its answers can be filled"
        return Decision(context, Zone.ADAPT, level, f"{reason}: verify the drafts.", drafts=drafts)
    if seed := context.seed:
        if seed.own:
            return Decision(
                context, Zone.ADAPT, Level.RANKED, "This project's nearest accepted runs give a seed."
            )
        kind = "candidate on trial" if seed.scored.trial else f"{seed.pattern.state.lower()} pattern"
        return Decision(
            context, Zone.ADAPT, Level.RANKED, f"A {kind} scores {seed.scored.score:.2f}: use it as a seed."
        )
    return None


async def _explore(context: MatchContext) -> Decision | None:
    if Zone.EXPLORE not in context.policy.zones:
        return None
    if await precedents.boundary_known(context):
        return Decision(context, Zone.EXPLORE, Level.L3, "Work with the same boundary was accepted here.")
    if found := await precedents.with_similar_text(context, context.policy.similarity):
        reason = "Work with similar text was accepted here."
        return Decision(context, Zone.EXPLORE, Level.SEMANTIC, reason, found=found[: precedents.MOST])
    # Tried last, because a shared pattern comes with no precedents.
    if shared := await borrowing.shared_boundary(context):
        reason = f"Work with the same boundary is proven elsewhere: {shared.name}."
        return Decision(context, Zone.EXPLORE, Level.L3, reason, found=[], shared=shared)
    return None


def _create(context: MatchContext) -> Decision:
    return Decision(context, Zone.CREATE, Level.NONE, "Nothing that may be reused resembles this work.")
