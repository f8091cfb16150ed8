"""Decisions and results as plain JSON, under the names of their GraphQL fields."""

from dataclasses import asdict

from wellworn.core.canonical import Json
from wellworn.core.evidence.verdicts import Standing
from wellworn.core.work import File, Outcome
from wellworn.graph.matching import explanation
from wellworn.graph.matching.constraints import checked_constraints
from wellworn.graph.matching.context import Proposal, Seed
from wellworn.graph.matching.decision import Decision
from wellworn.graph.matching.lacking import lacking
from wellworn.graph.matching.scaffold import Scaffold, scaffold_of
from wellworn.graph.matching.seeds import outline_of, signature_of
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.operations.record import Recorded


async def decision(decided: Decision, *, explain: bool) -> Json:
    """A replay comes without the seed and the scaffold, which it does not need."""
    fields = {
        "id": decided.id,
        "zone": decided.zone,
        "level": decided.level,
        "reason": decided.reason,
        "audit": decided.audit,
        "lacking": lacking(decided),
        "pattern": _pattern(decided.pattern),
        "patternSeed": None if decided.replay else await _seed(decided, decided.context.seed),
        "scaffold": None if decided.replay else _scaffold(await scaffold_of(decided)),
        "replay": _outcome(decided, decided.replay) if decided.replay else None,
        "drafts": [_outcome(decided, draft) for draft in decided.drafts],
        "precedents": list(map(_precedent, await decided.precedents())),
    }
    if explain:
        fields["explain"] = {
            "levels": list(map(asdict, await explanation.attempts(decided))),
            "nearestMiss": await _seed(decided, explanation.nearest_miss(decided.context)),
        }
    return fields


def recorded(result: Recorded, *, compare: bool) -> Json:
    impl = result.impl
    return {
        "impl": {"id": impl.id, "accepted": impl.standing is Standing.ACCEPTED, "standing": impl.standing},
        "pattern": _pattern(result.pattern),
        "extracted": result.extracted,
        "duplicate": result.duplicate,
        "structuralDelta": impl.delta,
        "notes": [{"path": path, "reason": reason} for path, reason in impl.notes],
        "withheld": [
            {"position": one.position, "audit": one.audit, "agreed": one.agreed, **_answer(one.outcome)}
            for one in result.withheld
            if compare or one.audit
        ],
    }


def _pattern(row: PatternTemplate | None) -> Json:
    return row and {"id": row.id, "state": row.state, "observations": row.observations}


async def _seed(decided: Decision, seed: Seed | None) -> Json:
    if seed is None:
        return None
    scored, signature = seed.scored, await signature_of(decided.context, seed)
    return {
        "pattern": _pattern(seed.pattern),
        "signature": signature,
        "outline": outline_of(seed, signature),
        "constraints": checked_constraints(decided.context, seed),
        "trial": scored.trial,
        "score": scored.score,
        "constraintSatisfaction": scored.constraint_satisfaction,
        "promotionStateWeight": scored.promotion_state_weight,
        "conventionMatchBonus": scored.convention_match_bonus,
        "historicalSuccessRate": scored.historical_success_rate,
    }


def _scaffold(built: Scaffold | None) -> Json:
    return built and {"id": built.id, "files": _files(built.files), "from": built.sources}


def _files(files: list[File]) -> Json:
    return [{"path": file.path, "content": file.content} for file in files]


def _outcome(decided: Decision, proposal: Proposal) -> Json:
    return {
        "id": decided.outcome_id(proposal),
        "patternId": proposal.pattern.id,
        "observations": proposal.template.observations,
        "confidence": proposal.confidence,
        **_answer(proposal.outcome),
    }


def _answer(outcome: Outcome) -> Json:
    return {
        "complete": outcome.complete,
        "steps": [
            {"op": step.op, "primitive": step.primitive, "args": step.args}
            | ({"parallel": True} if step.parallel else {})
            for step in outcome.steps
        ],
        "output": outcome.output,
        "files": _files(outcome.files),
    }


def _precedent(impl: Impl) -> Json:
    run = impl.run()
    return {
        "id": impl.id,
        "namespace": impl.namespace,
        "actor": impl.actor,
        **run.work.model_dump(include={"key", "text", "input"}),
        **run.model_dump(include={"steps", "output", "files"}),
    }
