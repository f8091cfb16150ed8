"""State changes within a namespace: those of the past, and a stream of those to come."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from time import monotonic

from wellworn.core.errors import Unavailable
from wellworn.core.namespace import ROOT, subtree, tenant_of
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.analytics.figures import StateChange
from wellworn.graph.cache.tenant import REREAD_SECONDS
from wellworn.graph.unit_of_work import SEQS_PER_REVISION

_POLL_SECONDS = 0.5


def readable(caller: Caller, namespace: str | None) -> str:
    """The namespace, if the key may read it; with none, all that the key sees."""
    chosen = caller.key.namespace if namespace is None else subtree(namespace)
    caller.require(Role.READ, chosen)
    return chosen


async def top_namespaces(caller: Caller, namespace: str) -> list[str]:
    """The subtrees that make up a readable namespace: itself or, for the root, every org."""
    if namespace != ROOT:
        return [namespace]
    return [tenant for tenant in await caller.store.db.run("instance/tenants") if tenant != ROOT]


async def between(
    caller: Caller, namespaces: list[str], start: float, end: float, limit: int
) -> list[StateChange]:
    found = await caller.store.db.run(
        "analytics/events", namespaces=namespaces, start=start, end=end, limit=limit
    )
    return [StateChange.model_validate(event) for event in found]


async def follow(caller: Caller, namespace: str | None) -> AsyncGenerator[StateChange, None]:
    """Each change from now on, by any worker. It raises once the key is revoked or has expired."""
    chosen = readable(caller, namespace)
    return _changes(caller, chosen, await _revisions(caller, chosen))


async def _changes(caller: Caller, chosen: str, start: dict[str, int]) -> AsyncGenerator[StateChange, None]:
    # A commit may become visible in pieces, so each revision is read again for REREAD_SECONDS.
    polls = deque([(monotonic(), start)])
    sent: set[str] = set()
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        try:
            latest = await _revisions(caller, chosen)
            read_at, settled = monotonic(), polls[0][1]
            moved = [
                {"namespace": top, "seq": (settled.get(top, 0) + 1) * SEQS_PER_REVISION}
                for top, revision in latest.items()
                if revision > settled.get(top, 0)
            ]
            found = await caller.store.db.run("analytics/events_after", moved=moved) if moved else []
            await caller.renew()
        except Unavailable:
            continue
        polls.append((read_at, latest))
        while polls[1][0] < read_at - REREAD_SECONDS:
            polls.popleft()
        fresh, sent = [event for event in found if event["id"] not in sent], {event["id"] for event in found}
        for event in fresh:
            yield StateChange.model_validate(event)


async def _revisions(caller: Caller, namespace: str) -> dict[str, int]:
    by_tenant = {tenant_of(top): top for top in await top_namespaces(caller, namespace)}
    polled = await caller.store.db.run("changes/poll", tenants=list(by_tenant))
    return {by_tenant[tenant]: revision for tenant, revision in polled}
