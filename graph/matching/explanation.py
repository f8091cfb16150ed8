"""Why a decision is what it is: each level tried, and the pattern that came nearest to being its seed."""

from dataclasses import dataclass

from wellworn.core.namespace import scope_of
from wellworn.core.policy import Zone
from wellworn.graph.access.reading import may_see
from wellworn.graph.matching import precedents
from wellworn.graph.matching.constraints import why_dropped
from wellworn.graph.matching.context import MatchContext, Seed
from wellworn.graph.matching.decision import Decision, Level
from wellworn.graph.matching.lacking import lacking

_ZONES = {
    Level.L2: Zone.ADAPT,
    Level.RANKED: Zone.ADAPT,
    Level.L3: Zone.EXPLORE,
    Level.SEMANTIC: Zone.EXPLORE,
}


@dataclass(frozen=True)
class LevelTried:
    level: Level
    matched: bool
    detail: str


async def attempts(decision: Decision) -> list[LevelTried]:
    tried = list(Level)[: list(Level).index(decision.level)]
    missed = [LevelTried(level, False, await _why_not(decision, level)) for level in tried]
    return [*missed, LevelTried(decision.level, decision.level is not Level.NONE, decision.reason)]


def nearest_miss(context: MatchContext) -> Seed | None:
    """The best-scoring pattern, where none became the seed."""
    if context.seed:
        return None
    ranking = context.pattern_cache.rankings[context.development]
    scored = ranking.nearest_miss(
        context.work, development=context.development, weights=context.policy.weights
    )
    pattern = context.pattern_cache.pattern(scored.candidate.id) if scored else None
    shown = pattern and pattern.id not in context.skipped_seeds and may_see(context.caller, pattern)
    shown = shown and pattern and not context.recalled(pattern.id, pattern.seq)
    return Seed(scored, pattern) if scored and pattern and shown else None


async def _why_not(decision: Decision, level: Level) -> str:
    context = decision.context
    if level in _ZONES and _ZONES[level] not in context.policy.zones:
        return f"The policy does not allow the {_ZONES[level]} zone."
    match level:
        case Level.L1:
            return " ".join(["No template may replay this work.", *lacking(decision)])
        case Level.L2:
            return "No template of similar work can be filled from this work."
        case Level.RANKED:
            return _why_no_seed(context)
        case Level.L3:
            return "No accepted work here has this boundary: these input fields, and what it produces."
        case _:
            return await _why_not_similar(context)


def _why_no_seed(context: MatchContext) -> str:
    miss = nearest_miss(context)
    if miss is None:
        hint = "" if context.development else " Candidates are offered only in development mode."
        return f"No pattern of this node type, layer and language passes the filter.{hint}"
    if miss.scored.dropped:
        return f"Pattern {miss.pattern.id} is dropped: {why_dropped(context, miss)}."
    if context.policy.expired(miss.pattern.founded_at, context.now):
        return f"Pattern {miss.pattern.id} has expired."
    return f"Pattern {miss.pattern.id} scores {miss.scored.score:.3f}, not above {context.policy.seed_threshold:g}."


async def _why_not_similar(context: MatchContext) -> str:
    if not context.work.text:
        return "The work has no text."
    if not context.caller.store.embedder.ready:
        return "The embedding model is not loaded; /healthz says why."
    whole_scope = context.caller.sees(scope_of(context.work.namespace))
    if whole_scope and (nearest := await precedents.nearest_wordings(context)):
        return f"The nearest text has a cosine of {nearest[0][1]:.2f}, under {context.policy.similarity:g}."
    return "No accepted work here has similar text."
