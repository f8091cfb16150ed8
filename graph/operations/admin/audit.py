"""The audit trail: who did what as an admin. It names things, and holds no secret and no content."""

import secrets
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

from wellworn.core.canonical import Json
from wellworn.core.errors import Unavailable
from wellworn.core.namespace import ROOT, subtree, tenant_of
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.access.reading import select
from wellworn.graph.nodes.rows import END, Packed, Row
from wellworn.graph.sharing.delivery import deliver_from
from wellworn.graph.unit_of_work import Write


class AuditEntry(Row):
    """Stored in the root tenant, so that erasing an org does not erase the record of the erasure."""

    name: str
    seq: int
    at: float
    org: str
    namespace: str
    key_id: str
    subject: str | None = None
    arguments: Packed[dict[str, Json]]


@asynccontextmanager
async def action(caller: Caller, name: str, arguments: Mapping[str, Json]) -> AsyncIterator[None]:
    """Write an audit entry if the block needs the admin role, and either writes or succeeds.

    The entry is part of the block's first write, so neither is ever stored without the other.
    """
    entry_id, before = f"audit_{secrets.token_hex(12)}", dict(caller.written)

    def write_entry(write: Write, result: object) -> None:
        # With no narrower namespace named, an action on a tenant concerns all that the key sees of it.
        namespace = caller.administers or write.tenant
        write.put(
            AuditEntry(
                id=entry_id,
                tenant=ROOT,
                name=name,
                seq=int(caller.store.clock() * 1e6) * 1000 + secrets.randbelow(1000),
                at=write.now,
                org=tenant_of(namespace),
                namespace=namespace,
                key_id=caller.key.id,
                subject=result.id if isinstance(result, Row) else None,
                arguments=dict(arguments),
            )
        )

    async def empty_write(_: Write) -> None:
        pass

    caller.administers, caller.audit_writer = None, write_entry
    try:
        yield
        if caller.administers is not None and caller.audit_writer is not None:
            await caller.write(ROOT, empty_write)
    finally:
        caller.audit_writer = None
    if caller.administers is not None:
        # Update other tenants' copies now, so that what the admin removed is gone when the call returns.
        changed = {tenant for tenant, revision in caller.written.items() if revision != before.get(tenant)}
        # Safe to skip: matches check a copy's owner, and the background delivery removes the copies later.
        with suppress(Unavailable):
            await deliver_from(caller.store, changed)


async def trail(caller: Caller, namespace: str | None, *, before: int = END, limit: int) -> list[AuditEntry]:
    chosen = caller.key.namespace if namespace is None else subtree(namespace)
    caller.require(Role.ADMIN, chosen)
    if chosen == ROOT:
        return await select(caller, AuditEntry, "audit/all", before=before, limit=limit)
    where = {"org": tenant_of(chosen), "subtree": chosen}
    return await select(caller, AuditEntry, "audit/within", before=before, limit=limit, **where)
