"""A match's use of copies and loans. Each is checked as it is offered, in memory, against its grant and its owner."""

import logging
from functools import partial
from math import inf

from wellworn.core import templates
from wellworn.core.bundle import UNDISCLOSED
from wellworn.core.hashing import work_hash
from wellworn.core.namespace import ancestry, scope_of, within
from wellworn.core.templates.library import first_readings
from wellworn.core.work import Outcome
from wellworn.graph.cascade.inquiry import MOST_DRAFTS, Inquiry, Proposal
from wellworn.graph.sharing.catalogue import offered
from wellworn.graph.sharing.consents import consents
from wellworn.graph.sharing.copies import Loan, Loans, Origin, loans_part
from wellworn.graph.storage.patterns import PatternTemplate, PromotionState, Source
from wellworn.graph.storage.templates import TemplateState

log = logging.getLogger(__name__)

_LOANS_TRIED = 12


async def vet_seed(inquiry: Inquiry) -> None:
    """Pass over copies that are no longer shared, and have not yet been cleared away.

    A replay needs no seed, so there this is left to whoever asks for one.
    """
    if not inquiry.view.residents.receivers:
        return
    while (seed := inquiry.seed) and seed.pattern.origin_id and not await _copy_holds(inquiry, seed.pattern):
        inquiry.pass_over(seed.pattern.id)


async def shared_boundary(inquiry: Inquiry) -> PatternTemplate | None:
    """A shared pattern whose work takes and gives what this does."""
    if not inquiry.view.residents.receivers:
        return None
    boundary = work_hash(inquiry.work, 3)
    for shelf in (inquiry.shelf, await inquiry.view.shelf(UNDISCLOSED, UNDISCLOSED)):
        for pattern_id in sorted(shelf.boundaries.get(boundary, ())):
            if (copy := shelf.pattern(pattern_id)) and await _copy_holds(inquiry, copy):
                return copy
    return None


async def with_loans(inquiry: Inquiry, own: list[Proposal]) -> list[Proposal]:
    """The project's own drafts, and after them drafts from lent templates."""
    receivers = inquiry.view.residents.receivers
    if not receivers:
        return own
    drafts = list(own)
    for into in reversed(ancestry(scope_of(inquiry.work.namespace))):
        if into in receivers:
            loans = await inquiry.view.part(loans_part(into), partial(Loans, into))
            for offer in _offers(inquiry, loans):
                loan = loans.rows.get(offer.template.id)
                known = inquiry.answer(offer.outcome) in {inquiry.answer(draft.outcome) for draft in drafts}
                if (
                    isinstance(loan, Loan)
                    and not known
                    and (proposal := await _propose(inquiry, loan, offer))
                ):
                    drafts.append(proposal)
    return drafts[:MOST_DRAFTS]


def _offers(inquiry: Inquiry, loans: Loans) -> list[templates.Offer]:
    try:
        offers = first_readings(loans.library.offers(inquiry.thread))[:_LOANS_TRIED]
        for offer in offers:
            Outcome.model_validate(offer.outcome.model_dump(warnings=False))
            inquiry.answer(offer.outcome)
        return offers
    except Exception as error:
        # A peer wrote these programs. One that cannot run must not stop the project's own matches.
        log.warning("A lent template could not be filled (%s)", type(error).__name__)
        return []


async def _propose(inquiry: Inquiry, loan: Loan, offer: templates.Offer) -> Proposal | None:
    shared = loan.shared
    pattern = (await inquiry.view.shelf(shared.node_type, shared.layer)).pattern(loan.pattern_id)
    if pattern is None or not _usable(inquiry, pattern):
        return None
    if inquiry.is_barred(offer.outcome):
        return None
    origin = await _in_force(inquiry, loan.origin_id, shared.until, loan.source)
    if origin is None:
        return None
    template = loan.as_template(scope_of(inquiry.work.namespace))
    sources = await _founder(inquiry, origin, loan.source)
    return Proposal(offer.outcome, template, pattern, offer.template.guard.success, sources, origin.name)


async def _founder(inquiry: Inquiry, origin: Origin, source: Source | None) -> tuple[str, ...]:
    """The earliest run of a template that another project of the same org lent. Lineage stays within an org."""
    if origin.owner != inquiry.view.tenant or source is None or source.scope is None:
        return ()
    template = (await inquiry.view.scope(source.scope)).template(source.template or "")
    return (template.founder_id,) if template and template.founder_id else ()


def _usable(inquiry: Inquiry, pattern: PatternTemplate) -> bool:
    stopped = inquiry.recalled(pattern.id, pattern.seq) or inquiry.policy.expired(
        pattern.founded_at, inquiry.now
    )
    return pattern.live and not stopped


async def _copy_holds(inquiry: Inquiry, copy: PatternTemplate) -> bool:
    terms = copy.terms
    if terms is None or not _usable(inquiry, copy):
        return False
    return await _in_force(inquiry, copy.origin_id, terms.until, terms.source) is not None


async def _in_force(
    inquiry: Inquiry, origin_id: str | None, until: float | None, source: Source | None
) -> Origin | None:
    origin = inquiry.view.resident(Origin, origin_id)
    if origin is None or not within(inquiry.work.namespace, origin.into):
        return None
    if inquiry.now >= min(until or inf, origin.valid_until or inf):
        return None
    if origin.owner and not (source and await _owner_offers(inquiry, origin.owner, source)):
        return None
    agreed = await consents(inquiry.caller.store.index)
    if grant := agreed.grant(origin.consent_id):
        return origin if grant.in_force(inquiry.now) and origin.into in grant.accepted else None
    return origin if agreed.peer(origin.consent_id) else None


async def _owner_offers(inquiry: Inquiry, owner: str, source: Source) -> bool:
    """The owner's view is under the same lease, so what it takes away is gone here when it is acknowledged."""
    view = await inquiry.caller.view(owner)
    shelf = await view.shelf(source.node_type, source.layer)
    scope = await view.scope(source.scope) if source.scope else None
    await inquiry.caller.view(owner)
    if not view.holds(shelf, *filter(None, [scope])):
        return await _owner_offers(inquiry, owner, source)
    pattern = shelf.pattern(source.pattern)
    if (
        pattern is None
        or pattern.only != source.only
        or not offered(view, pattern, source.scope or owner, inquiry.now)
    ):
        return False
    if scope is None:
        return pattern.state is PromotionState.PROMOTED
    template = scope.template(source.template or "")
    if template is None or view.policies.of(template.scope).expired(template.founded_at, inquiry.now):
        return False
    if source.rebuild_until is not None:
        return not template.pending and template.rebuild_until == source.rebuild_until
    return not source.crystallized or template.state is TemplateState.CRYSTALLIZED
