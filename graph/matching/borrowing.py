"""Offers what others share: copies (shared patterns) and loans (shared templates). Each is checked in memory
against its grant and its owner before it is offered.
"""

import logging
from functools import partial
from math import inf

from wellworn.core import templates
from wellworn.core.hashing import work_hash
from wellworn.core.namespace import ancestry, scope_of, within
from wellworn.core.sharing.bundle import UNDISCLOSED
from wellworn.core.templates.library import first_readings
from wellworn.core.work import Outcome
from wellworn.graph.matching.context import MOST_DRAFTS, MatchContext, Proposal
from wellworn.graph.nodes.patterns import PatternTemplate, PromotionState, SharedSource
from wellworn.graph.nodes.shared import Loan, Origin, loans_part
from wellworn.graph.nodes.templates import TemplateState
from wellworn.graph.sharing.consents import consents
from wellworn.graph.sharing.listings import offered
from wellworn.graph.sharing.loans import LoanCache

log = logging.getLogger(__name__)

_LOANS_TRIED = 12


async def check_shared_seed(context: MatchContext) -> None:
    """Skip seeds that are copies which are no longer shared, but have not been removed yet.

    A replay needs no seed, so after a replay this runs only if the seed is requested.
    """
    if not context.tenant_cache.residents.receivers:
        return
    while (
        (seed := context.seed) and seed.pattern.origin_id and not await _copy_is_valid(context, seed.pattern)
    ):
        context.skip_seed(seed.pattern.id)


async def shared_boundary(context: MatchContext) -> PatternTemplate | None:
    """A shared pattern with the same boundary (input fields and product) as this work."""
    if not context.tenant_cache.residents.receivers:
        return None
    boundary = work_hash(context.work, 3)
    for pattern_cache in (
        context.pattern_cache,
        await context.tenant_cache.pattern_cache(UNDISCLOSED, UNDISCLOSED),
    ):
        for pattern_id in sorted(pattern_cache.boundaries.get(boundary, ())):
            if (copy := pattern_cache.pattern(pattern_id)) and await _copy_is_valid(context, copy):
                return copy
    return None


async def with_loans(context: MatchContext, own: list[Proposal]) -> list[Proposal]:
    """The project's own drafts, and after them drafts from lent templates."""
    receivers = context.tenant_cache.residents.receivers
    if not receivers:
        return own
    drafts = list(own)
    for into in reversed(ancestry(scope_of(context.work.namespace))):
        if into in receivers:
            loans = await context.tenant_cache.part(loans_part(into), partial(LoanCache, into))
            for offer in _offers(context, loans):
                loan = loans.rows.get(offer.template.id)
                known = context.answer(offer.outcome) in {context.answer(draft.outcome) for draft in drafts}
                if (
                    isinstance(loan, Loan)
                    and not known
                    and (proposal := await _propose(context, loan, offer))
                ):
                    drafts.append(proposal)
    return drafts[:MOST_DRAFTS]


def _offers(context: MatchContext, loans: LoanCache) -> list[templates.Offer]:
    try:
        offers = first_readings(loans.library.offers(context.thread))[:_LOANS_TRIED]
        for offer in offers:
            Outcome.model_validate(offer.outcome.model_dump(warnings=False))
            context.answer(offer.outcome)
        return offers
    except Exception as error:
        # A peer wrote these programs. One that cannot run must not stop the project's own matches.
        log.warning("A lent template could not be filled (%s)", type(error).__name__)
        return []


async def _propose(context: MatchContext, loan: Loan, offer: templates.Offer) -> Proposal | None:
    shared = loan.shared
    pattern = (await context.tenant_cache.pattern_cache(shared.node_type, shared.layer)).pattern(
        loan.pattern_id
    )
    if pattern is None or not _usable(context, pattern):
        return None
    if context.is_barred(offer.outcome):
        return None
    origin = await _valid_origin(context, loan.origin_id, shared.until, loan.source)
    if origin is None:
        return None
    template = loan.as_template(scope_of(context.work.namespace))
    sources = await _founding_run_ids(context, origin, loan.source)
    return Proposal(offer.outcome, template, pattern, offer.template.guard.success, sources, origin.name)


async def _founding_run_ids(
    context: MatchContext, origin: Origin, source: SharedSource | None
) -> tuple[str, ...]:
    """The earliest run of a template that another project of the same org lent. Lineage stays within an org."""
    if origin.owner != context.tenant_cache.tenant or source is None or source.scope is None:
        return ()
    template = (await context.tenant_cache.scope(source.scope)).template(source.template or "")
    return (template.founder_id,) if template and template.founder_id else ()


def _usable(context: MatchContext, pattern: PatternTemplate) -> bool:
    stopped = context.recalled(pattern.id, pattern.seq) or context.policy.expired(
        pattern.founded_at, context.now
    )
    return pattern.live and not stopped


async def _copy_is_valid(context: MatchContext, copy: PatternTemplate) -> bool:
    terms = copy.terms
    if terms is None or not _usable(context, copy):
        return False
    return await _valid_origin(context, copy.origin_id, terms.until, terms.source) is not None


async def _valid_origin(
    context: MatchContext, origin_id: str | None, until: float | None, source: SharedSource | None
) -> Origin | None:
    origin = context.tenant_cache.resident(Origin, origin_id)
    if origin is None or not within(context.work.namespace, origin.into):
        return None
    if context.now >= min(until or inf, origin.valid_until or inf):
        return None
    if origin.owner and not (source and await _owner_offers(context, origin.owner, source)):
        return None
    consent_cache = await consents(context.caller.store.index)
    if grant := consent_cache.grant(origin.consent_id):
        return origin if grant.in_force(context.now) and origin.into in grant.accepted else None
    return origin if consent_cache.peer(origin.consent_id) else None


async def _owner_offers(context: MatchContext, owner: str, source: SharedSource) -> bool:
    """Whether the owner still shares it. Its cache is under the same lease, so a withdrawal applies here at once."""
    tenant_cache = await context.caller.tenant_cache(owner)
    pattern_cache = await tenant_cache.pattern_cache(source.node_type, source.layer)
    scope = await tenant_cache.scope(source.scope) if source.scope else None
    await context.caller.tenant_cache(owner)
    if not tenant_cache.holds(pattern_cache, *filter(None, [scope])):
        return await _owner_offers(context, owner, source)
    pattern = pattern_cache.pattern(source.pattern)
    if (
        pattern is None
        or pattern.only != source.only
        or not offered(tenant_cache, pattern, source.scope or owner, context.now)
    ):
        return False
    if scope is None:
        return pattern.state is PromotionState.PROMOTED
    template = scope.template(source.template or "")
    if template is None or tenant_cache.policies.of(template.scope).expired(template.founded_at, context.now):
        return False
    if source.rebuild_until is not None:
        return not template.pending and template.rebuild_until == source.rebuild_until
    return not source.crystallized or template.state is TemplateState.CRYSTALLIZED
