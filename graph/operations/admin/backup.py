"""Copies the whole instance into a backup file, while it is written to.

No edge joins two tenants, so each org is copied as of a moment of its own. Orgs that share are the exception: copies
must agree with their giver and with the root's grants and peers, so all of those are copied as of one moment.
"""

import asyncio
from contextlib import closing
from datetime import UTC, datetime
from itertools import chain, count
from typing import IO

from wellworn.core.namespace import ROOT
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.access.store import Store
from wellworn.graph.database.connection import Database
from wellworn.graph.database.snapshot import Snapshot, new_snapshot
from wellworn.graph.operations.admin import audit
from wellworn.graph.operations.admin.backup_file import BackupWriter

_REWRITES_BEFORE_ERASURES_WAIT = 2


async def back_up(caller: Caller, file: IO[bytes]) -> None:
    """The file holds nothing of an erasure that was acknowledged before this returns."""
    # Write the audit entry first: that creates the root tenant's node, which is needed to lock the root.
    async with audit.action(caller, "backup", {}):
        caller.require(Role.ADMIN, ROOT)
    db, tenants = caller.store.db, set[str]()
    with new_snapshot(db) as snapshot:
        async with snapshot.lease(None):
            for rewrites in count():
                # An org that has been erased stays in the set, so that its copy is removed.
                tenants.update(await db.run("instance/tenants"))
                for tenant in sorted(tenants):
                    await snapshot.approach([tenant])
                snapshot.delays_erasures = rewrites >= _REWRITES_BEFORE_ERASURES_WAIT
                erasures = await snapshot.renew()
                await _take_all(db, snapshot, tenants)
                await _write(caller.store, snapshot, file)
                if await snapshot.renew() == erasures or snapshot.delays_erasures:
                    return


async def _take_all(db: Database, snapshot: Snapshot, tenants: set[str]) -> None:
    together = await _sharing(db, tenants)
    for org in sorted(tenants - together):
        await snapshot.take([org])
    while True:
        tenants |= together
        await snapshot.take(together)
        # An org that has begun to share may hold rows that its giver's copy lacks.
        if (sharing := await _sharing(db, tenants)) <= together:
            return
        together |= sharing


async def _sharing(db: Database, tenants: set[str]) -> set[str]:
    pairs = await db.run("backup/givers", tenants=list(tenants))
    return {ROOT, *(tenant for tenant in chain(*pairs) if tenant is not None)}


async def _write(store: Store, snapshot: Snapshot, file: IO[bytes]) -> None:
    file.seek(0)
    file.truncate()
    made_at = datetime.fromtimestamp(store.clock(), UTC).isoformat(timespec="seconds")
    with closing(BackupWriter(file, made_at, await store.db.run("instance/read"))) as writer:
        for nodes in snapshot.node_pages():
            await asyncio.to_thread(writer.write_json, "nodes", nodes)
            await snapshot.renew_if_due()
        for edges in snapshot.edge_pages():
            await asyncio.to_thread(writer.write, "edges", edges)
            await snapshot.renew_if_due()
        writer.end()
