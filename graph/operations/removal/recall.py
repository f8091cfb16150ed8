"""Recall: previewing it, applying it, undoing it, and reading what it lists."""

import secrets
from dataclasses import dataclass
from difflib import get_close_matches

from pydantic import Field

from wellworn.core import limits
from wellworn.core.errors import BadInput, Conflict, NotFound
from wellworn.core.model import Model, Name
from wellworn.core.namespace import subtree, within
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.access.reading import page_of_runs, read, select, select_runs, tenant_in
from wellworn.graph.learning.holds import active_markers
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.nodes.recalls import Marker, Markers, Recall, Target, markers_id
from wellworn.graph.nodes.rows import END
from wellworn.graph.nodes.runs import Dependency, Impl
from wellworn.graph.operations.lineage import find
from wellworn.graph.operations.removal.resuming import run_to_completion
from wellworn.graph.removal.recall_stages import MARKING, begin_recall, begin_undo, survey
from wellworn.graph.unit_of_work import Write

PREVIEW = "preview"
_WAIT_SECONDS = 10.0
"""How long a caller waits for the recount, which then goes on in the background."""
_FIRST_PAGE = 101
_MOST_NAMES = 2_000
"""How many names are compared with one that is not found."""


class _Request(Model):
    name: Name
    reason: str = Field(min_length=1, max_length=4 * limits.NAME_CHARS)


@dataclass(frozen=True)
class Report:
    recall: Recall
    newest: list[str] | None = None
    """The ids of a preview's first artifacts, which came with its counts."""
    rejected: int | None = None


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
    _check_request(subject, reason, dry_run)
    return await _recall(caller, node.tenant, None, target, subject, reason, dry_run)


async def recall_named(
    caller: Caller,
    namespace: str,
    target: Target,
    name: str,
    reason: str,
    *,
    dry_run: bool,
    allow_unknown: bool = False,
) -> Report:
    caller.require(Role.ADMIN, subtree(namespace))
    tenant = tenant_in(caller, namespace)
    _check_request(name, reason, dry_run)
    if not allow_unknown:
        await _require_known_name(caller, tenant, namespace, target, name)
    return await _recall(caller, tenant, namespace, target, name, reason, dry_run)


def _check_request(name: str, reason: str, dry_run: bool) -> None:
    _Request.parse({"name": name, "reason": reason or (PREVIEW if dry_run else "")})


async def _require_known_name(caller: Caller, tenant: str, namespace: str, target: Target, name: str) -> None:
    """A recall of a mistyped name would report success and stop nothing."""
    db, where = caller.store.db, {"tenant": tenant, "namespace": namespace, "target": target.value}
    if await db.run("recall/names", name=name, limit=1, **where):
        return
    names: list[str] = await db.run("recall/names", name=None, limit=_MOST_NAMES, **where)
    close = get_close_matches(name.casefold(), {each.casefold() for each in names}, n=5, cutoff=0.5)
    near = [each for folded in close for each in names if each.casefold() == folded]
    hint = f" Near names: {', '.join(near)}." if near else ""
    raise NotFound(
        f"name: no run in {namespace} has the {target.lower()} {name}.{hint} "
        "To recall a name ahead of its runs, set `allowUnknown` (`--allow-unknown` in the CLI).",
        field="name",
    )


def _of_same_subject(markers: Markers | None, recall: Recall) -> list[Marker]:
    return [
        marker
        for marker in (markers.recalls if markers else ())
        if (marker.target, marker.subject) == (recall.target, recall.subject) and marker.id != recall.id
    ]


def _refuse_repeat(markers: Markers | None, wanted: Recall) -> None:
    """A recall by a wider key is not counted, since this key may not learn of it."""
    for marker in _of_same_subject(markers, wanted):
        if marker.namespace == wanted.namespace and within(wanted.origin, marker.origin):
            raise Conflict(f"{wanted.subject} is already recalled in {marker.origin}, by {marker.id}.")


async def _markers(caller: Caller, tenant: str) -> Markers | None:
    return (await caller.tenant_cache(tenant)).resident(Markers, markers_id(tenant))


async def _recall(
    caller: Caller, tenant: str, origin: str | None, target: Target, subject: str, reason: str, dry_run: bool
) -> Report:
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
        _refuse_repeat(await _markers(caller, tenant), wanted)
        found = await survey(caller.store.db, wanted, limit=_FIRST_PAGE)
        wanted.impl_count, wanted.pattern_count = found["implCount"], found["patternCount"]
        return Report(wanted, found["page"], found["rejectedCount"])

    async def begin(write: Write) -> Recall:
        _refuse_repeat(active_markers(write), wanted)
        return await begin_recall(write, wanted.copy())

    return Report(await run_to_completion(caller, await caller.write(tenant, begin), _WAIT_SECONDS))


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

    return Report(await run_to_completion(caller, await caller.write(found.tenant, undone), _WAIT_SECONDS))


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


async def overlapping(caller: Caller, recall: Recall) -> list[str]:
    """The ids of the other recalls in force that have this subject, in an overlapping namespace."""
    return [
        marker.id
        for marker in _of_same_subject(await _markers(caller, recall.tenant), recall)
        if caller.sees(marker.namespace)
        and (within(marker.origin, recall.origin) or within(recall.origin, marker.origin))
    ]


async def rejected_count(caller: Caller, report: Report) -> int:
    if report.rejected is not None:
        return report.rejected
    if MARKING in report.recall.stages:
        return int((await survey(caller.store.db, report.recall))["rejectedCount"])
    return int((await caller.store.db.run("recall/counts", id=report.recall.id, cursor=0))[0])


async def recounted(caller: Caller, recall: Recall) -> int:
    """How many of the listed runs the recount has passed."""
    if recall.id == PREVIEW or MARKING in recall.stages:
        return 0
    if "recount" not in recall.stages:
        return recall.impl_count
    return int((await caller.store.db.run("recall/counts", id=recall.id, cursor=recall.cursor))[1])


async def artifacts(caller: Caller, report: Report, *, before: int = END, limit: int) -> list[Impl]:
    recall = report.recall
    if recall.id != PREVIEW and MARKING not in recall.stages:
        return await select_runs(caller, "recall/artifacts", id=recall.id, before=before, limit=limit)
    if report.newest is not None and before == END and limit <= _FIRST_PAGE:
        ids = report.newest[:limit]
    else:
        ids = (await survey(caller.store.db, recall, before=before, limit=limit))["page"]
    return await page_of_runs(caller, ids)
