"""The stages of a recall: mark the target's descendants, subtract those runs from the sums, and rebuild."""

from typing import Any

from wellworn.graph.database.connection import Database, Transaction, bounds
from wellworn.graph.learning.holds import add_hold, ensure_markers, release_hold
from wellworn.graph.learning.run_analysis import RunAnalysis
from wellworn.graph.learning.standing import recompute_evidence
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.recalls import Hold, Marker, Recall, Target
from wellworn.graph.nodes.rows import END, derived_id
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.removal.stages import (
    Stage,
    advance,
    advance_cursor,
    defer_rebuilds,
    finish_rebuilds,
    prefetch_sums,
)
from wellworn.graph.unit_of_work import PAGE, Write

MARKING = "mark"
_MARKS_PER_WRITE = 10_000


async def survey(
    db: Database | Transaction,
    recall: Recall,
    *,
    before: int = END,
    limit: int = 0,
    unmarked: int = 0,
    affected: int = 0,
) -> dict[str, Any]:
    """Run `cypher/recall/survey`. `limit`, `unmarked` and `affected` cap the lists that it returns."""
    node_id = None
    if recall.target is Target.DEPENDENCY:
        node_id = derived_id("dep", recall.tenant, recall.subject)
    elif recall.target in (Target.IMPL, Target.PATTERN):
        node_id = recall.subject
    found: dict[str, Any] = await db.run(
        "recall/survey",
        id=node_id,
        target=recall.target.value,
        name=recall.subject,
        # Traverse from the target node itself, unless the recall covers only the runs within `origin`.
        origin=None if node_id and recall.origin == recall.namespace else recall.origin,
        before=before,
        limit=limit,
        recall=recall.id if unmarked else None,
        maxUnmarked=unmarked,
        maxAffected=affected,
        **bounds(recall.tenant, recall.namespace),
    )
    return found


async def _mark(write: Write, recall: Recall) -> bool:
    await write.flush()
    found = await survey(write.tx, recall, unmarked=_MARKS_PER_WRITE)
    recall.impl_count, recall.pattern_count = found["implCount"], found["patternCount"]
    await write.tx.run("recall/mark", recall=recall.id, nodes=found["unmarked"])
    for node_id, recalled in found["unmarked"]:
        if isinstance(held := write.rows.get(node_id), Impl):
            held.reached_by = [*held.reached_by, recall.id]
            held.recalls = [*held.recalls, recall.id] if recalled else held.recalls
    return len(found["unmarked"]) < _MARKS_PER_WRITE


async def _recount(write: Write, recall: Recall) -> bool:
    page = await write.select(Impl, "recall/marked", id=recall.id, after=recall.cursor, limit=PAGE)
    for impl in page if recall.undone_at else ():
        impl.recalls = [other for other in impl.recalls if other != recall.id]
        impl.reached_by = [other for other in impl.reached_by if other != recall.id]
    return await _recompute(write, recall, page)


async def _void_verdicts(write: Write, recall: Recall) -> bool:
    where = {"tenant": write.tenant, "origin": recall.origin, "name": recall.subject}
    page = await write.select(Impl, "recall/judged", after=recall.cursor, limit=PAGE, **where)
    return await _recompute(write, recall, page)


async def _recompute(write: Write, recall: Recall, page: list[Impl]) -> bool:
    await prefetch_sums(write, page)
    # The recall's hold already blocks these offers on other workers, so no page needs to wait for them.
    revokes = write.revokes
    for impl in page:
        await recompute_evidence(write, impl, RunAnalysis(impl.run()))
    write.revokes = revokes
    defer_rebuilds(write)
    return advance_cursor(recall, page)


async def update_pattern_bar(write: Write, recall: Recall) -> None:
    """A pattern that is itself recalled stays stopped, whatever evidence it has or gains."""
    if recall.target is Target.PATTERN and (pattern := await write.get(PatternTemplate, recall.subject)):
        others = [other for other in pattern.barred_by if other != recall.id]
        write.mark_for_transition(pattern).barred_by = others if recall.undone_at else [*others, recall.id]


_STAGES: dict[str, Stage[Recall]] = {
    MARKING: _mark,
    "recount": _recount,
    "verdicts": _void_verdicts,
    "rebuild": finish_rebuilds,
}


def stages_of(recall: Recall) -> list[str]:
    if recall.undone_at:
        return ["recount", "rebuild"]
    return [stage for stage in _STAGES if stage != "verdicts" or recall.target is Target.EVALUATOR]


async def recall_page(write: Write, recall: Recall) -> None:
    if await advance(write, recall, _STAGES):
        release_hold(write, recall.id)
        # An undo may restore rejections and conflicting answers, which withdraws offers.
        write.revokes |= recall.undone_at is not None


_MAX_HELD_PATTERNS = 5_000


async def begin_recall(write: Write, recall: Recall) -> Recall:
    await write.flush()
    found = await survey(write.tx, recall, affected=_MAX_HELD_PATTERNS)
    affected, recall.impl_count, recall.pattern_count = (
        found["affected"],
        found["implCount"],
        found["patternCount"],
    )
    recall.seq, recall.stages = write.next_seq(), stages_of(recall)
    everything = len(affected) == _MAX_HELD_PATTERNS or recall.target is Target.EVALUATOR
    after = 0 if everything else recall.seq
    await add_hold(
        write, Hold(id=recall.id, namespace=recall.namespace, patterns=frozenset(affected), after=after)
    )
    markers = await ensure_markers(write)
    marker = Marker(revision=write.change.revision, **recall.pick(Marker.model_fields.keys() - {"revision"}))
    markers.recalls = [*markers.recalls, marker]
    await update_pattern_bar(write, recall)
    write.put(recall).pending = write.revokes = True
    # A large recall commits its marker before anything else.
    if recall.impl_count <= PAGE:
        write.resume(recall)
    return recall


async def begin_undo(write: Write, recall: Recall) -> None:
    if recall.undone_at is None:
        recall.undone_at, recall.cursor = write.now, 0
        recall.stages = stages_of(recall)
        markers = await ensure_markers(write)
        markers.recalls = [marker for marker in markers.recalls if marker.id != recall.id]
        if recall.target is Target.EVALUATOR:
            await add_hold(write, Hold(id=recall.id, namespace=recall.origin, after=0))
            write.revokes = True
        await update_pattern_bar(write, recall)
        write.resume(recall)
