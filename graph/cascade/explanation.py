"""Why a decision is what it is: each level tried, and the pattern that came nearest to being its seed."""

from dataclasses import dataclass

from wellworn.core.namespace import scope_of
from wellworn.core.policy import Zone
from wellworn.graph.cascade import precedents
from wellworn.graph.cascade.decision import Decision, Level
from wellworn.graph.cascade.inquiry import Inquiry, Seed
from wellworn.graph.cascade.lacking import lacking
from wellworn.graph.reading import may_see

_ZONES = {
    Level.L2: Zone.ADAPT,
    Level.RANKED: Zone.ADAPT,
    Level.L3: Zone.EXPLORE,
    Level.SEMANTIC: Zone.EXPLORE,
}


@dataclass(frozen=True)
class Attempt:
    level: Level
    matched: bool
    detail: str


async def attempts(decision: Decision) -> list[Attempt]:
    tried = list(Level)[: list(Level).index(decision.level)]
    missed = [Attempt(level, False, await _why_not(decision, level)) for level in tried]
    return [*missed, Attempt(decision.level, decision.level is not Level.NONE, decision.reason)]


def nearest_miss(inquiry: Inquiry) -> Seed | None:
    """The best-scoring pattern, where none became the seed."""
    if inquiry.seed:
        return None
    ranking = inquiry.shelf.rankings[inquiry.development]
    scored = ranking.nearest_miss(
        inquiry.work, development=inquiry.development, weights=inquiry.policy.weights
    )
    pattern = inquiry.shelf.pattern(scored.candidate.id) if scored else None
    shown = pattern and pattern.id not in inquiry.passed_over and may_see(inquiry.caller, pattern)
    shown = shown and pattern and not inquiry.recalled(pattern.id, pattern.seq)
    return Seed(scored, pattern) if scored and pattern and shown else None


async def _why_not(decision: Decision, level: Level) -> str:
    inquiry = decision.inquiry
    if level in _ZONES and _ZONES[level] not in inquiry.policy.zones:
        return f"The policy does not allow the {_ZONES[level]} zone."
    match level:
        case Level.L1:
            return " ".join(["No template may replay this work.", *lacking(decision)])
        case Level.L2:
            return "No template of similar work can be filled from this work."
        case Level.RANKED:
            return _why_no_seed(inquiry)
        case Level.L3:
            return "No accepted work here has this boundary: these input fields, and what it produces."
        case _:
            return await _why_not_similar(inquiry)


def _why_no_seed(inquiry: Inquiry) -> str:
    miss = nearest_miss(inquiry)
    if miss is None:
        hint = "" if inquiry.development else " Candidates are offered only in development mode."
        return f"No pattern of this node type, layer and language passes the filter.{hint}"
    if miss.scored.dropped:
        return f"Pattern {miss.pattern.id} is dropped: {miss.scored.dropped}."
    if inquiry.policy.expired(miss.pattern.founded_at, inquiry.now):
        return f"Pattern {miss.pattern.id} has expired."
    return f"Pattern {miss.pattern.id} scores {miss.scored.score:.3f}, not above {inquiry.policy.seed_threshold:g}."


async def _why_not_similar(inquiry: Inquiry) -> str:
    if not inquiry.work.text:
        return "The work has no text."
    if not inquiry.caller.store.embedder.ready:
        return "The embedding model is not loaded; /healthz says why."
    whole_scope = inquiry.caller.sees(scope_of(inquiry.work.namespace))
    if whole_scope and (nearest := await precedents.nearest_wordings(inquiry)):
        return f"The nearest text has a cosine of {nearest[0][1]:.2f}, under {inquiry.policy.similarity:g}."
    return "No accepted work here has similar text."
