"""Recall: previewing it, applying it, undoing it, and reading what it lists."""

import secrets
from dataclasses import dataclass

from pydantic import Field

from wellworn.core import limits
from wellworn.core.errors import BadInput, NotFound
from wellworn.core.model import Model, Name
from wellworn.core.namespace import subtree
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.access.reading import page_of_runs, read, select, select_runs, tenant_in
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.recalls import Recall, Target
from wellworn.graph.nodes.rows import END
from wellworn.graph.nodes.runs import Dependency, Impl
from wellworn.graph.operations.lineage import find
from wellworn.graph.operations.removal.resuming import run_to_completion
from wellworn.graph.removal.recall_stages import MARKING, begin_recall, begin_undo, survey
from wellworn.graph.unit_of_work import Write

PREVIEW = "preview"
_PATIENCE_SECONDS = 10.0
"""How long a caller waits for the recount, which then goes on in the background."""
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
    begun = await caller.write(tenant, lambda write: begin_recall(write, wanted.copy()))
    return Report(await run_to_completion(caller, begun, _PATIENCE_SECONDS))


async def undo(caller: Caller, recall_id: str) -> Report:
    caller.require(Role.ADMIN)
    missing = NotFound("id: no such recall. A preview is not stored, and needs no undoing.", field="id")
    if (found := await stored(caller, recall_id)) is None:
        raise missing

    async def undone(write: Write) -> Recall:
        if (recall := await write.get(Recall, recall_id)) is None:
            raise missing
        await begin_undo(write, recall)
        return recall

    return Report(
        await run_to_completion(caller, await caller.write(found.tenant, undone), _PATIENCE_SECONDS)
    )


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
