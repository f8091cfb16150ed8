"""Erasing a run, a namespace or a whole org. The call returns once no worker can serve any of it."""

import secrets
from contextlib import suppress
from typing import NamedTuple

from wellworn.core.errors import NotFound, Unavailable
from wellworn.core.namespace import subtree
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.access.reading import tenant_in, visible
from wellworn.graph.access.store import Store
from wellworn.graph.database.connection import Transaction
from wellworn.graph.database.snapshot import report_erasure
from wellworn.graph.learning.holds import add_hold
from wellworn.graph.nodes.recalls import Hold
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.operations.removal.resuming import run_to_completion
from wellworn.graph.removal.erasure_stages import STAGES, Erasure, copies_of
from wellworn.graph.sharing.delivery import deliver_from
from wellworn.graph.unit_of_work import Write

_NODES_PER_WRITE = 10_000


class Erased(NamedTuple):
    runs: int
    copies: int
    """Other runs that had copied from those, and lost their content."""


async def erase_run(caller: Caller, impl_id: str) -> Erased:
    caller.require(Role.ADMIN)
    (impl,) = await visible(caller, Impl, [impl_id])
    if impl is None:
        raise NotFound("implId: no such run", field="implId")
    copies, _ = await copies_of(caller.store.db, impl.tenant, [impl.id], None)
    await _erase(caller, impl.tenant, impl.namespace, impl.id)
    return Erased(1, copies)


async def erase_namespace(caller: Caller, namespace: str, *, dry_run: bool = False) -> Erased:
    caller.require(Role.ADMIN, subtree(namespace))
    tenant, db = tenant_in(caller, namespace), caller.store.db
    runs: int = await db.run("erasure/count", tenant=tenant, namespace=namespace)
    copies = 0 if namespace == tenant else (await copies_of(db, tenant, [], namespace))[0]
    # Skip an org that was never used: a write would create it.
    if not dry_run and await db.run("changes/poll", tenants=[tenant]):
        await (_erase_org(caller, tenant) if namespace == tenant else _erase(caller, tenant, namespace, None))
    return Erased(runs, copies)


async def _erase(caller: Caller, tenant: str, namespace: str, impl_id: str | None) -> None:
    erasure_id = f"erasure_{secrets.token_hex(12)}"

    async def begin(write: Write) -> Erasure:
        erasure = Erasure(
            id=erasure_id, tenant=tenant, namespace=namespace, impl_id=impl_id, stages=[*STAGES]
        )
        if impl_id is None:
            await add_hold(write, Hold(id=erasure_id, namespace=namespace, after=0, erasing=True))
        write.resume(write.put(erasure))
        return erasure

    await run_to_completion(caller, await caller.write(tenant, begin))
    await _finish(caller.store, tenant)


async def _erase_org(caller: Caller, tenant: str) -> None:
    """Delete an org's nodes in bulk, with no recount. If this is interrupted, the hold keeps the rest from
    being served.
    """
    store = caller.store
    await caller.write(
        tenant, lambda write: add_hold(write, Hold(id="org", namespace=tenant, after=0, erasing=True))
    )

    async def delete_some(tx: Transaction) -> int:
        # This revision has no entry in the change log or the journal, so workers and snapshots read the
        # tenant anew.
        await tx.lock(tenant)
        deleted: int = await tx.run("erasure/tenant", tenant=tenant, limit=_NODES_PER_WRITE)
        if deleted < _NODES_PER_WRITE:
            await tx.run("erasure/forget", tenant=tenant)
        return deleted

    while await store.db.transact(delete_some) == _NODES_PER_WRITE:
        pass
    await store.index.poll()
    await _finish(store, tenant)


async def _finish(store: Store, tenant: str) -> None:
    await store.index.wait_for_other_workers([tenant])
    # A running backup must also find the copies in other orgs gone.
    with suppress(Unavailable):
        await deliver_from(store, {tenant})
    await report_erasure(store.db)
