"""Chooses a seed, preferring the project's own style to another project's, and computes its signature."""

import asyncio
import json
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wellworn.core.canonical import Json
from wellworn.core.namespace import ROOT, project_of
from wellworn.core.patterns.nearest import delta
from wellworn.core.patterns.score import ScoredCandidate, score
from wellworn.core.scaffold.shared_signature import shared_signature
from wellworn.core.scaffold.voters import Voters
from wellworn.core.scaffold.voting import MOST_VOTERS
from wellworn.core.signature.filling import fill
from wellworn.core.signature.stub import stub
from wellworn.graph.cache.cached_run import CachedRun
from wellworn.graph.cache.patterns import candidate_of
from wellworn.graph.matching.merges import merged
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.rows import END
from wellworn.graph.nodes.runs import Impl

if TYPE_CHECKING:
    from wellworn.graph.matching.context import MatchContext

OWN_RUNS = 3
"""With at least this many accepted spec nodes, a project is seeded from its own runs."""
_OTHER_STYLE_DISTANCE = 0.6
_OWN_RUN_WEIGHT = 30.0
_MOST_CHARS = 2**20


@dataclass(slots=True)
class Seed:
    scored: ScoredCandidate
    pattern: PatternTemplate
    own: bool = False
    """Whether the pattern came from the project's nearest run, and not from the ranking."""


def prefer_own_style(context: "MatchContext", ranked: Seed | None) -> Seed | None:
    """The top-ranked seed, unless there is none or the project writes such work in another style."""
    own = context.own
    if not own.runs or not (_has_other_style(context, ranked) if ranked else len(own.runs) >= OWN_RUNS):
        return ranked
    for run in own.nearest:
        pattern = own.patterns[run.id]
        if pattern.code and not (scored := _scored(context, pattern)).dropped:
            return Seed(scored, pattern, own=True)
    return ranked


def _scored(context: "MatchContext", pattern: PatternTemplate) -> ScoredCandidate:
    return score(candidate_of(pattern), context.work, context.policy.weights)


def _has_other_style(context: "MatchContext", ranked: Seed) -> bool:
    own, pattern = context.own, ranked.pattern
    if not pattern.code or project_of(context.work.namespace) in pattern.projects:
        return False
    nearest = own.nearest[:OWN_RUNS]
    for run in nearest:
        theirs = score(ranked.scored.candidate, run.example.work, context.policy.weights)
        if not theirs.dropped and theirs.constraint_satisfaction >= ranked.scored.constraint_satisfaction:
            # Compare signatures, not membership: a run can follow a pattern without joining it, if the
            # pattern is a shared copy or the project opted out of sharing.
            return _distance(pattern, own.patterns[run.id]) > context.policy.extraction_threshold
    return len(nearest) == OWN_RUNS and all(
        _distance(pattern, own.patterns[run.id]) > _OTHER_STYLE_DISTANCE for run in nearest
    )


def _distance(pattern: PatternTemplate, other: PatternTemplate) -> float:
    return delta(pattern.code_signature().members, other.code_signature().members) if other.code else 0.0


async def signature_of(context: "MatchContext", seed: Seed) -> Json:
    """The structure common to the seed's runs, given this work's flags and filled with this work's names."""
    pattern, audience = seed.pattern, context.audience
    if not pattern.code:
        return audience.shown_shape(pattern)
    voters = None if pattern.origin_id else await _voters(context, seed)
    shared = voters and await _shared_signature(context, voters)
    described = audience.shown_code(pattern, shared or pattern.describe())
    try:
        return fill(described, context.work)
    except (ValueError, LookupError, TypeError):
        if pattern.origin_id is None:
            raise
        # A peer wrote these placeholders, and a bad one must not fail the match.
        return described


async def _shared_signature(context: "MatchContext", voters: Voters) -> Json:
    # The project's cache is not cleared when another project's run is erased, so it keeps nothing of those.
    if {run.example for run in context.own.runs}.issuperset(voters.examples):
        return await merged(shared_signature, voters, context.examples)
    return await asyncio.to_thread(shared_signature, voters)


def outline_of(seed: Seed, signature: Json) -> str:
    return stub(signature) if seed.pattern.code else json.dumps(signature, ensure_ascii=False)


async def _voters(context: "MatchContext", seed: Seed) -> Voters | None:
    """The runs that vote on the signature: the pattern's runs, or the project's nearest runs if the project
    uses the pattern but mostly writes something else.
    """
    own = context.own
    joined = [run for run in own.runs if run.pattern_id == seed.pattern.id]
    if seed.own or (joined and len(own.runs) >= OWN_RUNS and _vote_share(context, seed.pattern) < 0.5):
        return own.voters
    others = await _runs_of(context, seed.pattern) if len(joined) < seed.pattern.observations else []
    ids, nodes = {run.id for run in joined}, {(run.namespace, run.spec_node) for run in own.runs}
    others = [run for run in others if run.id not in ids and (run.namespace, run.spec_node) not in nodes]
    # Other projects have a vote each, however many runs they have.
    sizes = Counter(project_of(run.namespace) for run in others)
    shares = [_OWN_RUN_WEIGHT] * len(joined) + [1 / sizes[project_of(run.namespace)] for run in others]
    return Voters(context.work, [run.example for run in joined + others], shares) if shares else None


def _vote_share(context: "MatchContext", pattern: PatternTemplate) -> float:
    weights = context.own.voters.weights
    within = (w for run, w in zip(context.own.nearest, weights, strict=True) if run.pattern_id == pattern.id)
    return sum(within) / sum(weights)


async def _runs_of(context: "MatchContext", pattern: PatternTemplate) -> list[CachedRun]:
    """The pattern's newest runs in any project that shares structure. Only their signatures may be shown."""
    db, samples = context.caller.store.db, context.pattern_cache.samples
    read_for, runs = samples.get(pattern.id, (None, []))
    if read_for is not pattern:
        ids = await db.run("impls/of_pattern", id=pattern.id, subtree=ROOT, before=END, limit=MOST_VOTERS)
        known = {run.id: run for run in runs}
        for found in await db.run("rows/read", ids=[impl_id for impl_id in ids if impl_id not in known]):
            if (impl := Impl.of(found)).part and len(impl.content) < _MOST_CHARS:
                known[impl.id] = CachedRun.of(impl)
        runs = [known[impl_id] for impl_id in ids if impl_id in known]
        context.pattern_cache.keep_sample(pattern, runs)
    project, policies = project_of(context.work.namespace), context.tenant_cache.policies
    return [
        run
        for run in runs
        if not context.recalled(pattern.id, run.seq)
        and (project_of(run.namespace) == project or policies.of(run.namespace).share_structure)
    ]
