"""Records which offers a new run received, which it copied, and so which runs it descends from."""

from dataclasses import dataclass, field
from itertools import zip_longest

from wellworn.core import templates
from wellworn.core.evidence.model_calls import ModelCall
from wellworn.core.evidence.tokens import Claim
from wellworn.core.policy import Zone
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.nodes.runs import Impl, ReplayUse
from wellworn.graph.unit_of_work import Write


@dataclass
class FollowedOffers:
    sources: dict[str, bool] = field(default_factory=dict)
    """The runs whose content it was offered, each with whether it copied that."""
    copies: dict[int, Claim] = field(default_factory=dict)
    """The offer that each copied call used, by the call's offset."""
    audits: dict[int, Claim] = field(default_factory=dict)


def note_followed_offers(
    impl: Impl, analysis: RunAnalysis, claims: list[Claim], rules: templates.Rules
) -> FollowedOffers:
    """Record on the run what it was offered, and whether it copied each offer unchanged."""
    followed = FollowedOffers()
    if not claims:
        return followed
    impl.zone = max((Zone(claim.zone) for claim in claims), key=list(Zone).index)
    impl.seeds = {
        pattern: Zone(claim.zone) for claim in claims for pattern in (claim.seed, claim.pattern) if pattern
    }
    impl.decided = min(claim.revision for claim in claims)
    offers = [claim for claim in claims if claim.answer and not claim.audit]
    used = [claim.seed or claim.pattern for claim in claims] + [claim.pattern for claim in offers]
    impl.seed_id = next(filter(None, reversed(used)), None)
    impl.matched = bool(offers or (analysis.run.files and any(claim.seed for claim in claims)))

    calls = {offset: call for call in analysis.calls for offset in call.offsets}
    for claim in (claim for claim in claims if claim.answer):
        offset = claim.position - len(analysis.work.steps)
        if claim.template is None:  # A scaffold is for the run's ending, whatever steps came before.
            _compare(
                impl,
                analysis,
                followed,
                analysis.calls[-1],
                claim._replace(position=analysis.calls[-1].start),
                rules,
            )
        elif call := calls.get(offset):
            _compare(impl, analysis, followed, call, claim, rules)
        elif not claim.audit:
            # The offer was for a step that is now part of the work, so the run descends from it.
            followed.sources = dict.fromkeys(claim.sources, False) | followed.sources
    copied = [call for call in analysis.calls if call.offset in followed.copies]
    impl.copied = [offset for call in copied for offset in call.offsets]
    impl.copied_calls = sum(not call.is_empty for call in copied)
    impl.kept_scaffold = any(claim.template is None for claim in followed.copies.values())
    impl.reused = any(call.complete for call in copied)
    return followed


def _compare(
    impl: Impl,
    analysis: RunAnalysis,
    followed: FollowedOffers,
    call: ModelCall,
    claim: Claim,
    rules: templates.Rules,
) -> None:
    rest = call.from_step(claim.position)
    if claim.audit:
        kept, followed.audits[rest.offset] = rest.answer(rules) == claim.answer, claim
    else:
        if kept := rest.copies(claim, rules):
            followed.copies[call.offset] = claim
        for source in claim.sources:
            followed.sources[source] = kept or followed.sources.get(source, False)
    if claim.template and (claim.audit or (kept and claim.zone == Zone.REPLAY)):
        replayed = ReplayUse(
            template=claim.template,
            audit=claim.audit,
            kept=kept,
            offset=rest.offset,
            question=analysis.answers(rules)[rest.offset][0],
            answer=claim.answer,
            features=claim.features,
            confidence=claim.confidence,
        )
        others = [old for old in impl.replayed if (old.offset, old.audit) != (rest.offset, claim.audit)]
        impl.replayed = [*others, replayed]
    elif claim.template and kept:
        impl.kept_drafts = sorted({*impl.kept_drafts, claim.template})


async def link_sources(write: Write, impl: Impl, followed: FollowedOffers) -> bool:
    """Link the run to its sources, and record the usage saved.

    Return False if it copied content that is now erased.
    """
    intact = True
    for source_id, copied in followed.sources.items():
        source = await write.get(Impl, source_id)
        intact &= not copied or (source is not None and not source.cleared)
        if source:
            impl.drafted_from = [*impl.drafted_from, source_id]
            write.link(impl.id, "DRAFTED_FROM", source_id, copied=copied)
    for claim in (claim for claim in followed.copies.values() if claim.template):
        sources = [await write.get(Impl, source_id) for source_id in claim.sources]
        if usage := next(filter(None, (run and run.usage_of_one_call() for run in sources)), None):
            impl.saved = [sum(pair) for pair in zip_longest(impl.saved, usage, fillvalue=0)]
    return intact
