"""The stages of an erasure: delete runs, rebuild from the remaining ones, and clear what only they supported."""

from wellworn.core.evidence.verdicts import Standing
from wellworn.core.namespace import within
from wellworn.core.patterns.constraints import Constraints
from wellworn.core.signature import Signature
from wellworn.graph.database.connection import Database, Transaction
from wellworn.graph.learning import examples, sums, suspended_evidence
from wellworn.graph.learning.holds import active_markers, release_hold
from wellworn.graph.learning.rebuilding import start_rebuild
from wellworn.graph.learning.standing import withdraw
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.recalls import StagedJob
from wellworn.graph.nodes.rows import pack, revive
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.nodes.templates import Template
from wellworn.graph.removal import clearing
from wellworn.graph.removal.stages import (
    Stage,
    advance,
    advance_cursor,
    defer_rebuilds,
    finish_rebuilds,
    prefetch_sums,
)
from wellworn.graph.unit_of_work import PAGE, Write

# The kinds of node that may remain after a namespace's runs are deleted. Its policy and keys are kept.
_LEFTOVERS = ["Question", "Event", "Recall", "Template", "Context", "Wording", "FailedAudits"]


class Erasure(StagedJob):
    """The job that erases one run, or all runs in the namespace. It is deleted when it is done."""

    namespace: str
    impl_id: str | None = None


async def _runs(write: Write, erasure: Erasure) -> bool:
    if erasure.impl_id:
        page = [impl] if (impl := await write.get(Impl, erasure.impl_id)) else []
    else:
        where = {"tenant": write.tenant, "namespace": erasure.namespace}
        page = await write.select(Impl, "erasure/within", after=erasure.cursor, limit=PAGE, **where)
    if page and await _clear_copies(write, erasure, page):
        return False
    await prefetch_sums(write, page)
    patterns = {found for impl in page for found in (*impl.seeds, (impl.place or impl).pattern_id) if found}
    for impl in page:
        await _remove_evidence(write, impl)
    defer_rebuilds(write)
    await write.flush()
    await write.tx.run(
        "erasure/runs", erasure=erasure.id, ids=[impl.id for impl in page], patterns=list(patterns)
    )
    for impl in page:
        write.delete(impl)
    return advance_cursor(erasure, page)


async def copies_of(
    db: Database | Transaction, tenant: str, ids: list[str], namespace: str | None, limit: int = 0
) -> tuple[int, list[str]]:
    """Count the runs that hold content copied from these runs, and return up to `limit` of their ids.

    With no `ids`, look for copies of any run in the namespace.
    """
    count, page = await db.run("erasure/copies", tenant=tenant, ids=ids, namespace=namespace, limit=limit)
    return count, page


async def _clear_copies(write: Write, erasure: Erasure, runs: list[Impl]) -> bool:
    """Drop the content of one page of these runs' copies, and say whether more are left."""
    await write.flush()
    namespace = None if erasure.impl_id else erasure.namespace
    count, ids = await copies_of(write.tx, write.tenant, [impl.id for impl in runs], namespace, PAGE)
    await write.fetch(ids)
    copies = [impl for impl_id in ids if (impl := await write.get(Impl, impl_id))]
    await prefetch_sums(write, copies)
    for impl in copies:
        await sums.count(write, impl, -1)
        await _withdraw(write, impl)
        await clearing.drop_copied_content(write, impl)
        await sums.count(write, impl, 1)
    defer_rebuilds(write)
    return count > len(ids)


async def _remove_evidence(write: Write, impl: Impl) -> None:
    await sums.count(write, impl, -1)
    # Keep rejected answers barred, or they could replay again. A bar holds only two digests, and no content.
    await sums.bar_failed_audits(write, impl, 1)
    if impl.standing is Standing.REJECTED:
        await sums.questions(write, impl, 1)
    await examples.delete_examples(write, impl)
    await _withdraw(write, impl)


async def _withdraw(write: Write, impl: Impl) -> None:
    for template_id in impl.refuted:
        if template := await write.get(Template, template_id):
            start_rebuild(write, template)
    if pattern := await write.get(PatternTemplate, impl.pruned_into):
        pattern.pruned_constraints = None
        start_rebuild(write, pattern)
    await suspended_evidence.discard(write, impl)
    if impl.admitted is not None:
        await withdraw(write, impl)


async def _orphans(write: Write, erasure: Erasure) -> bool:
    found = await write.tx.run("erasure/orphans", erasure=erasure.id, limit=PAGE)
    await write.fetch(pattern_id for pattern_id, _ in found)
    unused = []
    for pattern_id, in_lineage in found:
        pattern = await write.get(PatternTemplate, pattern_id)
        if pattern and pattern.founder_id is None:
            if not pattern.predicted:
                _clear_founder_content(write.mark_for_transition(pattern))
            if not (in_lineage or pattern.set_aside):
                unused.append(pattern)
    await delete_patterns(write, unused)
    return len(found) < PAGE


def _clear_founder_content(pattern: PatternTemplate) -> None:
    """Remove what the pattern took from its erased founder, when no run is left to derive it from."""
    pattern.name, pattern.conventions = pattern.node_type, {}
    if pattern.code:
        pattern.signature = pack(Signature())
    if not (pattern.observations or pattern.set_aside):
        pattern.constraints, pattern.pruned_constraints = Constraints(), None
        pattern.signature = pattern.signature if pattern.code else "null"
        pattern.closed = "its runs were erased"
    elif pattern.code and pattern.observations:
        pattern.closed = "its founder was erased, and its other runs were pruned"


async def delete_patterns(write: Write, patterns: list[PatternTemplate]) -> None:
    if patterns:
        await write.tx.run("erasure/patterns", ids=[pattern.id for pattern in patterns])
    for pattern in patterns:
        write.delete(pattern)


async def _leftovers(write: Write, erasure: Erasure) -> bool:
    if erasure.impl_id:
        return True
    if markers := active_markers(write):
        markers.recalls = [one for one in markers.recalls if not within(one.namespace, erasure.namespace)]
    await write.flush()
    where = {"tenant": write.tenant, "namespace": erasure.namespace, "kinds": _LEFTOVERS}
    found = await write.tx.run("erasure/leftovers", limit=10 * PAGE, **where)
    for row in map(revive, found):
        release_hold(write, row.id)
        write.delete(write.adopt(row))
    return len(found) < 10 * PAGE


STAGES: dict[str, Stage[Erasure]] = {
    "runs": _runs,
    "rebuild": finish_rebuilds,
    "orphans": _orphans,
    "leftovers": _leftovers,
}


async def erasure_page(write: Write, erasure: Erasure) -> None:
    if await advance(write, erasure, STAGES):
        release_hold(write, erasure.id)
        write.delete(erasure)
