"""Runs the Cypher queries that set the promotion state of the patterns that a write changed."""

from wellworn.core.namespace import ROOT
from wellworn.core.patterns.constraints import admits
from wellworn.graph.nodes.patterns import PatternTemplate, PromotionState
from wellworn.graph.nodes.rows import END
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.unit_of_work import Write

_RECENT_RUNS = 20
SPEC_NODES = 3
"""How many different spec nodes validate a pattern of code where one project is enough."""


def is_open(write: Write, pattern: PatternTemplate) -> bool:
    """Whether the pattern still takes evidence. One found to have expired is closed here."""
    if pattern.closed is None and write.policy(write.tenant).expired(pattern.founded_at, write.now):
        write.mark_for_transition(pattern).closed = "expired"
    return pattern.closed is None


async def apply_pattern_transitions(write: Write, patterns: list[PatternTemplate]) -> None:
    for pattern in patterns:
        is_open(write, pattern)
    await _transition(write, [pattern.id for pattern in patterns])
    if to_compare := [pattern.id for pattern in patterns if _needs_comparison(write, pattern)]:
        needed = write.policy(write.tenant).validate_projects
        reinstated = await write.tx.run("promotion/reinstate", ids=to_compare, validateProjects=needed)
        await _transition(write, reinstated)
        await _transition(write, await _supersede(write, to_compare + reinstated))


async def _transition(write: Write, ids: list[str]) -> None:
    policy = write.policy(write.tenant)
    while ids:
        await write.fetch(ids)
        await write.flush()
        moves = await write.tx.run(
            "promotion/transition",
            ids=ids,
            now=write.now,
            seq=write.next_seq(len(ids)),
            validateProjects=policy.validate_projects,
            specNodes=SPEC_NODES,
            promoteProjects=policy.promote_projects,
            promoteUses=policy.promote_uses,
            promoteBound=policy.promote_bound,
            demoteBound=policy.demote_bound,
        )
        for pattern_id, name in moves:
            pattern, state = write.rows[pattern_id], PromotionState(name)
            assert isinstance(pattern, PatternTemplate)
            rising = (pattern.state, state) == (PromotionState.CANDIDATE, PromotionState.VALIDATED)
            write.revokes |= not rising and state is not PromotionState.PROMOTED
            write.note_transition(pattern, state)
        ids = [pattern_id for pattern_id, _ in moves]


def _needs_comparison(write: Write, pattern: PatternTemplate) -> bool:
    """Whether the pattern changed enough to compare it with its rivals again. Bounds are rounded to 0.01."""

    def compared_fields(row: PatternTemplate) -> object:
        return (
            row.state,
            row.derived()["unmodifiedProjects"],
            row.constraints,
            row.only,
            [round(b, 2) for b in row.bounds()],
        )

    before = write.original(pattern)
    if before is None:
        return pattern.uses > 0
    return bool(before.uses or pattern.uses) and compared_fields(before) != compared_fields(pattern)


async def _supersede(write: Write, ids: list[str]) -> list[str]:
    pairs = await write.tx.run("promotion/rivals", ids=ids)
    await write.fetch(pattern_id for pair in pairs for pattern_id in pair)
    superseded: list[str] = []
    for pair in pairs:
        worse, better = (write.rows[pattern_id] for pattern_id in pair)
        assert isinstance(worse, PatternTemplate) and isinstance(better, PatternTemplate)
        if not set(pair) & set(superseded) and await _covers(write, better, worse):
            write.link(worse.id, "SUPERSEDED_BY", better.id)
            superseded.append(worse.id)
    return superseded


async def _covers(write: Write, better: PatternTemplate, worse: PatternTemplate) -> bool:
    recent = await write.select_by_ids(
        Impl, "impls/of_pattern", id=worse.id, subtree=ROOT, before=END, limit=_RECENT_RUNS
    )
    works = (impl.run().work for impl in recent)
    # Constraints do not look at text, so they cannot show that one answer serves another's requests.
    return all(admits(better.constraints, work.input) and (worse.code or not work.text) for work in works)
