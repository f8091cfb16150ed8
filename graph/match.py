"""The cascade: the first row that holds decides. Matching writes nothing."""

from collections.abc import Sequence
from time import perf_counter

from wellworn.core.namespace import scope_of, tenant_of
from wellworn.core.policy import Zone
from wellworn.core.sizes import Allowance
from wellworn.core.work import Work
from wellworn.graph.access import Caller, Role
from wellworn.graph.cascade import precedents
from wellworn.graph.cascade.decision import Decision, Level
from wellworn.graph.cascade.inquiry import Inquiry, Proposal
from wellworn.graph.sharing import borrowing
from wellworn.graph.storage.templates import TemplateState
from wellworn.graph.turns import Turns


async def match(caller: Caller, work: Work, *, development: bool = False) -> Decision:
    caller.require(Role.READ, work.namespace)
    began = perf_counter()
    view = await caller.view(tenant_of(work.namespace))
    needed = scope_of(work.namespace), work.node_type, work.layer, development
    while (parts := view.at_hand(*needed)) is None:
        await view.scope(needed[0])
        await view.shelf(*needed[1:])
        await view.examples(*needed[:3])
        view = await caller.view(view.tenant)  # Loading a part may have outlasted the lease.
    inquiry = Inquiry(caller, work, development, view, *parts)
    decision = await _replay(inquiry)
    if not (decision and decision.replay):
        await borrowing.vet_seed(inquiry)
    decision = decision or await _adapt(inquiry) or await _explore(inquiry) or _create(inquiry)
    caller.store.meter.note(work.namespace, decision.zone, decision.level, perf_counter() - began)
    return decision


async def match_many(caller: Caller, works: Sequence[Work], *, development: bool = False) -> list[Decision]:
    caller.require(Role.READ)
    decisions: list[Decision] = []
    allowance, turns = Allowance(), Turns()
    for work in works:
        if decisions:  # Only now, so that a batch of one pays nothing.
            for proposal in filter(None, (decisions[-1].replay, *decisions[-1].drafts)):
                allowance.spend_on(proposal.offer.outcome)
            await turns.give_way()
        decisions.append(await match(caller, work, development=development))
    return decisions


async def _replay(inquiry: Inquiry) -> Decision | None:
    fitting = []
    for offer in inquiry.offers:
        if _crystallized(inquiry, offer.template.id) and (proposal := await inquiry.propose(offer)):
            fitting.append(proposal)
    for proposal in fitting:
        if proposal.offer.admitted and inquiry.may_replay(proposal):
            if inquiry.caller.store.random.random() < inquiry.policy.audit_rate:
                return _audit(inquiry, proposal, "This would replay, and was drawn for an audit: verify it.")
            reason = (
                f"A crystallized template admits this work, on {proposal.template.observations} observations."
            )
            return Decision(inquiry, Zone.REPLAY, Level.L1, reason, replay=proposal)
    # The miss that failed a replay also closed its holes, so no replay would follow to fail the second time.
    for proposal in fitting:
        replays = proposal.template.replays
        if (
            replays
            and not replays[-1][1]
            and not proposal.offer.admitted
            and Zone.ADAPT in inquiry.policy.zones
        ):
            return _audit(
                inquiry, proposal, "The template's last judged replay was rejected: verify this one."
            )
    return None


def _crystallized(inquiry: Inquiry, template_id: str) -> bool:
    template = inquiry.scope.template(template_id)
    return template is not None and template.state is TemplateState.CRYSTALLIZED


def _audit(inquiry: Inquiry, proposal: Proposal, reason: str) -> Decision:
    return Decision(inquiry, Zone.ADAPT, Level.L1, reason, drafts=[proposal], audit=True)


async def _adapt(inquiry: Inquiry) -> Decision | None:
    if Zone.ADAPT not in inquiry.policy.zones:
        return None
    if drafts := await borrowing.with_loans(inquiry, await inquiry.drafts()):
        if lender := drafts[0].lender:
            level = Level.L1 if drafts[0].offer.admitted else Level.L2
            reason = f"A template that {lender} lends can be filled: verify the drafts."
        elif any(draft.offer.admitted for draft in drafts):
            level, reason = Level.L1, "A template admits this work, but may not replay: verify its draft."
        else:
            level, reason = (
                Level.L2,
                "Similar work was accepted here, and its templates can be filled: verify the drafts.",
            )
        return Decision(inquiry, Zone.ADAPT, level, reason, drafts=drafts)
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
