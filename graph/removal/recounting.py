"""The stages of a recall: mark all that descends, take those runs out of the sums, and rebuild."""

from typing import Any

from wellworn.graph.evidence.standing import restand
from wellworn.graph.evidence.study import Study
from wellworn.graph.removal.markers import Recall, Target, release
from wellworn.graph.removal.stages import Stage, advance, defer_rebuilds, read_ahead, rebuilt, turned
from wellworn.graph.storage.database import Database, Transaction, bounds
from wellworn.graph.storage.patterns import PatternTemplate
from wellworn.graph.storage.rows import END, derived_id
from wellworn.graph.storage.runs import Impl
from wellworn.graph.storage.write import PAGE, Write

MARKING = "mark"
_MARKS_A_WRITE = 10_000


async def survey(
    db: Database | Transaction,
    recall: Recall,
    *,
    before: int = END,
    limit: int = 0,
    unmarked: int = 0,
    affected: int = 0,
) -> dict[str, Any]:
    """The counts, with up to so many of each list that `cypher/recall/survey` gives."""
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
        # One walk from the node itself does, unless only some of its runs are meant.
        origin=None if node_id and recall.origin == recall.namespace else recall.origin,
        before=before,
        limit=limit,
        recall=recall.id if unmarked else None,
        batch=unmarked,
        mostAffected=affected,
        **bounds(recall.tenant, recall.namespace),
    )
    return found


async def _mark(write: Write, recall: Recall) -> bool:
    await write.flush()
    found = await survey(write.tx, recall, unmarked=_MARKS_A_WRITE)
    recall.impl_count, recall.pattern_count = found["implCount"], found["patternCount"]
    await write.tx.run("recall/mark", recall=recall.id, nodes=found["unmarked"])
    for node_id, recalled in found["unmarked"]:
        if isinstance(held := write.rows.get(node_id), Impl):
            held.reached_by = [*held.reached_by, recall.id]
            held.recalls = [*held.recalls, recall.id] if recalled else held.recalls
    return len(found["unmarked"]) < _MARKS_A_WRITE


async def _recount(write: Write, recall: Recall) -> bool:
    page = await write.select(Impl, "recall/marked", id=recall.id, after=recall.cursor, limit=PAGE)
    for impl in page if recall.undone_at else ():
        impl.recalls = [other for other in impl.recalls if other != recall.id]
        impl.reached_by = [other for other in impl.reached_by if other != recall.id]
    return await _restand(write, recall, page)


async def _void_verdicts(write: Write, recall: Recall) -> bool:
    where = {"tenant": write.tenant, "origin": recall.origin, "name": recall.subject}
    page = await write.select(Impl, "recall/judged", after=recall.cursor, limit=PAGE, **where)
    return await _restand(write, recall, page)


async def _restand(write: Write, recall: Recall, page: list[Impl]) -> bool:
    await read_ahead(write, page)
    # The hold already keeps other workers from serving any of this, so no page waits for them.
    revokes = write.revokes
    for impl in page:
        await restand(write, impl, Study(impl.run()))
    write.revokes = revokes
    defer_rebuilds(write)
    return turned(recall, page)


async def bar(write: Write, recall: Recall) -> None:
    """A pattern that is itself recalled stays stopped, whatever evidence it has or gains."""
    if recall.target is Target.PATTERN and (pattern := await write.get(PatternTemplate, recall.subject)):
        others = [other for other in pattern.barred_by if other != recall.id]
        write.unsettle(pattern).barred_by = others if recall.undone_at else [*others, recall.id]


_STAGES: dict[str, Stage[Recall]] = {
    MARKING: _mark,
    "recount": _recount,
    "verdicts": _void_verdicts,
    "rebuild": rebuilt,
}


def stages_of(recall: Recall) -> list[str]:
    if recall.undone_at:
        return ["recount", "rebuild"]
    return [stage for stage in _STAGES if stage != "verdicts" or recall.target is Target.EVALUATOR]


async def recall_page(write: Write, recall: Recall) -> None:
    if await advance(write, recall, _STAGES):
        release(write, recall.id)
        # Rejections and second answers may have come back.
        write.revokes |= recall.undone_at is not None
