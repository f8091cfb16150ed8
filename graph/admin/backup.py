"""Copies the whole instance, at one moment, into a backup file."""

import asyncio
from contextlib import closing
from datetime import UTC, datetime
from typing import IO

from wellworn.core.namespace import ROOT
from wellworn.graph.access import Caller, Role
from wellworn.graph.admin import audit
from wellworn.graph.admin.backup_file import Writer
from wellworn.graph.storage.database import PAGE, Transaction


async def back_up(caller: Caller, file: IO[bytes]) -> None:
    """Every write waits meanwhile, so the file should be a local one."""
    # The entry comes first: its write makes the root's node, without which the root could not be held.
    async with audit.action(caller, "backup", {}):
        caller.require(Role.ADMIN, ROOT)
    db = caller.store.db
    while True:
        tenants = await db.run("instance/tenants")
        async with db.standstill(tenants) as tx:
            # An org that began before the locks were taken may share a batch of runs with an older one.
            if await tx.run("instance/tenants") == tenants:
                made_at = datetime.fromtimestamp(caller.store.clock(), UTC).isoformat(timespec="seconds")
                with closing(Writer(file, made_at, await tx.run("instance/read"))) as writer:
                    await _copy(tx, tenants, writer)
                return


async def _copy(tx: Transaction, tenants: list[str], writer: Writer) -> None:
    """Orgs that begin meanwhile are not held, and are left out whole."""
    held, after = set(tenants), ""
    while page := await tx.run("backup/nodes", after=after, **PAGE):
        after = page[-1][1]["id"]
        await asyncio.to_thread(writer.write, "nodes", [node for node in page if node[1]["tenant"] in held])
    edges = []
    async for edge, *ends in tx.stream("backup/edges"):
        if held.issuperset(ends):
            edges.append(edge)
        if len(edges) == PAGE["limit"]:
            await asyncio.to_thread(writer.write, "edges", edges)
            edges = []
    writer.write("edges", edges)
    writer.end()
