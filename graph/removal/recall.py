"""Recall: previewing it, applying it, undoing it, and reading what it lists."""

import secrets
from dataclasses import dataclass

from pydantic import Field

from wellworn.core import limits
from wellworn.core.errors import BadInput, NotFound
from wellworn.core.model import Model, Name
from wellworn.core.namespace import subtree
from wellworn.graph.access import Caller, Role
from wellworn.graph.lineage import find
from wellworn.graph.reading import page_of_runs, read, select, select_runs, tenant_in
from wellworn.graph.removal.markers import Hold, Marker, Recall, Target, hold, markers_of
from wellworn.graph.removal.recounting import MARKING, bar, stages_of, survey
from wellworn.graph.removal.resuming import see_through
from wellworn.graph.storage.patterns import PatternTemplate
from wellworn.graph.storage.rows import END
from wellworn.graph.storage.runs import Dependency, Impl
from wellworn.graph.storage.write import PAGE, Write

PREVIEW = "preview"
_PATIENCE_SECONDS = 10.0
"""How long a caller waits for the recount, which then goes on in the background."""
_MOST_HELD = 5_000
_FIRST_PAGE = 101


class _Request(Model):
    name: Name
    reason: str = Field(min_length=1, max_length=4 * limits.NAME_CHARS)


@dataclass(frozen=True)
class Report:
    recall: Recall
    newest: list[str] | None = None
    """The ids of a preview's first artifacts, which came with its counts."""


async def recall_node(caller: Caller, node_id: str, reason: str, *, dry_run: bool) -> Report:
    caller.require(Role.ADMIN)
    node = await find(caller, node_id)
    match node:
        case Impl():
            target, subject = Target.IMPL, node.id
        case PatternTemplate():
            caller.require(Role.ADMIN, node.only or node.tenant)
            target, subject = Target.PATTERN, node.id
        case Dependency():
            target, subject = Target.DEPENDENCY, node.name
        case _:
            raise BadInput(
                "id: is a spec node or an origin. Recall one of its runs or patterns instead.", field="id"
            )
    return await _recall(caller, node.tenant, None, target, subject, reason, dry_run)


async def recall_named(
    caller: Caller, namespace: str, target: Target, name: str, reason: str, *, dry_run: bool
) -> Report:
    caller.require(Role.ADMIN, subtree(namespace))
    return await _recall(caller, tenant_in(caller, namespace), namespace, target, name, reason, dry_run)


async def _recall(
    caller: Caller, tenant: str, origin: str | None, target: Target, subject: str, reason: str, dry_run: bool
) -> Report:
    _Request.parse({"name": subject, "reason": reason or (PREVIEW if dry_run else "")})
    reach = caller.key.namespace or tenant
    wanted = Recall(
        id=PREVIEW if dry_run else f"recall_{secrets.token_hex(12)}",
        tenant=tenant,
        name=f"recall of {subject}"[:60],
        at=caller.store.clock(),
        namespace=reach,
        origin=origin or reach,
        target=target,
        subject=subject,
        reason=reason,
        key_id=caller.key.id,
    )
    if dry_run:
        found = await survey(caller.store.db, wanted, limit=_FIRST_PAGE)
        wanted.impl_count, wanted.pattern_count = found["implCount"], found["patternCount"]
        return Report(wanted, found["page"])
    begun = await caller.write(tenant, lambda write: apply(write, wanted.copy()))
    return Report(await see_through(caller, begun, _PATIENCE_SECONDS))


async def apply(write: Write, recall: Recall) -> Recall:
    await write.flush()
    found = await survey(write.tx, recall, affected=_MOST_HELD)
    affected, recall.impl_count, recall.pattern_count = (
        found["affected"],
        found["implCount"],
        found["patternCount"],
    )
    recall.seq, recall.stages = write.next_seq(), stages_of(recall)
    everything = len(affected) == _MOST_HELD or recall.target is Target.EVALUATOR
    after = 0 if everything else recall.seq
    await hold(
        write, Hold(id=recall.id, namespace=recall.namespace, patterns=frozenset(affected), after=after)
    )
    markers = await markers_of(write)
    marker = Marker(revision=write.change.revision, **recall.pick(Marker.model_fields.keys() - {"revision"}))
    markers.recalls = [*markers.recalls, marker]
    await bar(write, recall)
    write.put(recall).pending = write.revokes = True
    # A large recall commits its marker before anything else.
    if recall.impl_count <= PAGE:
        write.resume(recall)
    return recall


async def undo(caller: Caller, recall_id: str) -> Report:
    caller.require(Role.ADMIN)
    missing = NotFound("id: no such recall. A preview is not stored, and needs no undoing.", field="id")
    if (found := await stored(caller, recall_id)) is None:
        raise missing

    async def undone(write: Write) -> Recall:
        if (recall := await write.get(Recall, recall_id)) is None:
            raise missing
        await take_back(write, recall)
        return recall

    return Report(await see_through(caller, await caller.write(found.tenant, undone), _PATIENCE_SECONDS))


async def take_back(write: Write, recall: Recall) -> None:
    if recall.undone_at is None:
        recall.undone_at, recall.cursor = write.now, 0
        recall.stages = stages_of(recall)
        markers = await markers_of(write)
        markers.recalls = [marker for marker in markers.recalls if marker.id != recall.id]
        if recall.target is Target.EVALUATOR:
            await hold(write, Hold(id=recall.id, namespace=recall.origin, after=0))
            write.revokes = True
        await bar(write, recall)
        write.resume(recall)


async def stored(caller: Caller, recall_id: str) -> Recall | None:
    """A recall's counts and reason are shown only to a key that covers all that it reached."""
    return (await read(caller, Recall, [recall_id[: limits.NAME_CHARS]]))[0]


async def list_recalls(caller: Caller, namespace: str, *, before: int = END, limit: int) -> list[Recall]:
    where = {
        "tenant": tenant_in(caller, namespace),
        "namespace": namespace,
        "limitedTo": caller.key.namespace,
    }
    return await select(caller, Recall, "recall/list", before=before, limit=limit, **where)


async def artifacts(caller: Caller, report: Report, *, before: int = END, limit: int) -> list[Impl]:
    recall = report.recall
    if recall.id != PREVIEW and MARKING not in recall.stages:
        return await select_runs(caller, "recall/artifacts", id=recall.id, before=before, limit=limit)
    if report.newest is not None and before == END and limit <= _FIRST_PAGE:
        ids = report.newest[:limit]
    else:
        ids = (await survey(caller.store.db, recall, before=before, limit=limit))["page"]
    return await page_of_runs(caller, ids)
