"""Tries each match level in order, and returns the first result. Matching writes nothing."""

from collections.abc import Sequence
from time import perf_counter

from wellworn.core.namespace import scope_of, tenant_of
from wellworn.core.policy import Zone
from wellworn.core.sizes import Allowance
from wellworn.core.work import Work
from wellworn.graph.access import Caller, Role
from wellworn.graph.cascade import precedents, predicted, strict
from wellworn.graph.cascade.decision import Decision, Level
from wellworn.graph.cascade.inquiry import Inquiry
from wellworn.graph.sharing import borrowing
from wellworn.graph.turns import Turns


async def match(
    caller: Caller, work: Work, *, development: bool = False, max_error: float | None = None
) -> Decision:
    caller.require(Role.READ, work.namespace)
    began = perf_counter()
    view = await caller.view(tenant_of(work.namespace))
    needed = scope_of(work.namespace), work.node_type, work.layer, development
    while (parts := view.at_hand(*needed)) is None:
        await view.scope(needed[0])
        await view.shelf(*needed[1:])
        await view.examples(*needed[:3])
        view = await caller.view(view.tenant)  # Loading a part may have outlasted the lease.
    inquiry = Inquiry(caller, work, development, max_error, view, *parts)
    decision = await strict.replay(inquiry)
    if decision is None:
        predictions = await predicted.predictions_for(inquiry)
        decision = await predicted.replay(predictions)
    if not (decision and decision.replay):
        await borrowing.vet_seed(inquiry)
    decision = decision or await _adapt(predictions) or await _explore(inquiry) or _create(inquiry)
    caller.store.meter.note(work.namespace, decision.zone, decision.level, perf_counter() - began)
    return decision


async def match_many(
    caller: Caller, works: Sequence[Work], *, development: bool = False, max_error: float | None = None
) -> list[Decision]:
    caller.require(Role.READ)
    decisions: list[Decision] = []
    allowance, turns = Allowance(), Turns()
    for work in works:
        if decisions:  # Only now, so that a batch of one pays nothing.
            for proposal in filter(None, (decisions[-1].replay, *decisions[-1].drafts)):
                allowance.spend_on(proposal.outcome)
            await turns.give_way()
        decisions.append(await match(caller, work, development=development, max_error=max_error))
    return decisions


async def _adapt(predictions: predicted.Predictions) -> Decision | None:
    inquiry = predictions.inquiry
    if Zone.ADAPT not in inquiry.policy.zones:
        return None
    drafts = [draft for draft in await predicted.drafts(predictions) if inquiry.keeps_to_switches(draft)]
    if drafts := await borrowing.with_loans(inquiry, drafts):
        first = drafts[0]
        if first.lender:
            level, reason = Level.L1, f"A template that {first.lender} lends fits this work"
        elif any(offer.template.id == first.template.id for offer in inquiry.offers):
            level, reason = Level.L1, "A template fits this work, but may not replay"
        else:
            level, reason = Level.L2, "Similar work was accepted here, and its answers can be filled"
        return Decision(inquiry, Zone.ADAPT, level, f"{reason}: verify the drafts.", drafts=drafts)
    if seed := inquiry.seed:
        if seed.own:
            return Decision(
                inquiry, Zone.ADAPT, Level.RANKED, "This project's nearest accepted runs give a seed."
            )
        kind = "candidate on trial" if seed.scored.trial else f"{seed.pattern.state.lower()} pattern"
        return Decision(
            inquiry, Zone.ADAPT, Level.RANKED, f"A {kind} scores {seed.scored.score:.2f}: use it as a seed."
        )
    return None


async def _explore(inquiry: Inquiry) -> Decision | None:
    if Zone.EXPLORE not in inquiry.policy.zones:
        return None
    if await precedents.boundary_known(inquiry):
        return Decision(inquiry, Zone.EXPLORE, Level.L3, "Work with the same boundary was accepted here.")
    if found := await precedents.with_similar_text(inquiry, inquiry.policy.similarity):
        reason = "Work with similar text was accepted here."
        return Decision(inquiry, Zone.EXPLORE, Level.SEMANTIC, reason, found=found[: precedents.MOST])
    # After the project's own precedents, since this comes with none.
    if shared := await borrowing.shared_boundary(inquiry):
        reason = f"Work with the same boundary is proven elsewhere: {shared.name}."
        return Decision(inquiry, Zone.EXPLORE, Level.L3, reason, found=[], shared=shared)
    return None


def _create(inquiry: Inquiry) -> Decision:
    return Decision(inquiry, Zone.CREATE, Level.NONE, "Nothing that may be reused resembles this work.")
