"""Copies the whole instance into a backup file, blocking the writes of as few orgs at once as it can.

No edge joins two tenants, so each org is copied at a moment of its own. Orgs that share are the exception: copies
must agree with their giver and with the root's grants and peers, so all of those are copied together, last.
"""

import asyncio
import pickle
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from typing import IO

from wellworn.core.namespace import ROOT
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.database.connection import PAGE, Database, Transaction
from wellworn.graph.operations.admin import audit
from wellworn.graph.operations.admin.backup_file import BackupWriter


async def back_up(caller: Caller, file: IO[bytes]) -> None:
    """An org's writes wait while it is copied, so the file should be a local one."""
    # Write the audit entry first: that creates the root tenant's node, which is needed to lock the root.
    async with audit.action(caller, "backup", {}):
        caller.require(Role.ADMIN, ROOT)
    db = caller.store.db
    while True:
        made_at = datetime.fromtimestamp(caller.store.clock(), UTC).isoformat(timespec="seconds")
        with (
            closing(BackupWriter(file, made_at, await db.run("instance/read"))) as writer,
            tempfile.TemporaryFile() as edges,
        ):
            copier = _TenantCopier(writer, edges)
            if await _copy_all(db, copier):
                return await asyncio.to_thread(copier.end)
        file.seek(0)
        file.truncate()


async def _copy_all(db: Database, copier: "_TenantCopier") -> bool:
    """Return False if an org began to share during the copy: its receivers might hold rows that its copy lacks."""
    tenants = await db.run("instance/tenants")
    together = {ROOT, *await db.run("backup/givers", tenants=tenants)}
    for org in sorted(set(tenants) - together):
        async with db.hold_writes([org]) as tx:
            if "Origin" in await tx.run("backup/kinds", tenant=org):
                together.add(org)
            else:
                await copier.add(tx, org)
    async with db.hold_writes(list(together)) as tx:
        if not together.issuperset(await tx.run("backup/givers", tenants=list(together))):
            return False
        for tenant in sorted(together):
            await copier.add(tx, tenant)
    return True


class _TenantCopier:
    """Writes tenants to the backup. Edges go after all nodes, so they are buffered in a temporary file."""

    def __init__(self, writer: BackupWriter, edges: IO[bytes]) -> None:
        self._writer, self._edges = writer, edges

    async def add(self, tx: Transaction, tenant: str) -> None:
        if not (own := await tx.run("backup/tenant", tenant=tenant)):
            return  # It has been erased.
        self._writer.write("nodes", [own])
        for kind in await tx.run("backup/kinds", tenant=tenant):
            after = ""
            while page := await tx.run("backup/nodes", tenant=tenant, kind=kind, after=after, **PAGE):
                after = page[-1][1]["id"]
                await asyncio.to_thread(self._writer.write, "nodes", page)
        edges = []
        async for edge in tx.stream("backup/edges", tenant=tenant):
            edges.append(edge)
            if len(edges) == PAGE["limit"]:
                pickle.dump(edges, self._edges)
                edges = []
        if edges:
            pickle.dump(edges, self._edges)

    def end(self) -> None:
        size = self._edges.tell()
        self._edges.seek(0)
        while self._edges.tell() < size:
            self._writer.write("edges", pickle.load(self._edges))
        self._writer.end()
