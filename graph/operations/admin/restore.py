"""Loads a backup into an empty database. Until the last step the database is marked, and no server starts on it."""

import secrets
from pathlib import Path
from typing import Any

from wellworn.core.errors import BadInput, Conflict
from wellworn.graph.database.connection import Database, Transaction, connected
from wellworn.graph.database.migrations import apply_migrations, stored_instance
from wellworn.graph.operations.admin import backup_file
from wellworn.graph.settings import Settings

_NODES_CLEARED_PER_WRITE = 5_000


async def restore(settings: Settings, path: Path, contents: backup_file.Contents) -> None:
    """`contents` is what `backup_file.check` found, so a bad file never gets this far."""
    async with connected(settings) as db:
        found = await stored_instance(db)
        unfinished, wanted = found.get("restoring"), contents.instance["format"]
        await _require_empty(db, unfinished)
        if found.get("format", 0) > wanted:
            raise Conflict("This database has a later format than the backup. Restore into a new one.")
        # The server's next start takes an older backup through the later migrations.
        await apply_migrations(db, found.get("format", 0), wanted)
        session = _RestoreSession(db)
        await session.take_over(unfinished)
        while await session.run("backup/clear", limit=_NODES_CLEARED_PER_WRITE):
            pass
        pages = backup_file.read(path)
        if next(pages)[1]["madeAt"] != contents.made_at:
            raise BadInput(f"{path} was replaced while it was being read. Restore again.")
        for part, page in pages:
            if await session.run(f"backup/put_{part}", page=page) != len(page):
                raise BadInput(f"{path} has an edge to a node that it lacks.")
        await session.finish(contents.instance)


async def _require_empty(db: Database | Transaction, unfinished: str | None) -> None:
    use = await db.run("instance/in_use")
    if use["served"]:
        raise Conflict("A server is using this database. Stop it, and restore again. Nothing was changed.")
    if use["filled"] and not unfinished:
        raise Conflict(
            "This database already holds Wellworn's data. Restore into an empty one. Nothing was changed."
        )


class _RestoreSession:
    """Runs a restore's writes. Each first checks that no other restore has taken over."""

    def __init__(self, db: Database) -> None:
        self._db, self._id = db, secrets.token_hex(8)

    async def take_over(self, unfinished: str | None) -> None:
        async def begin(tx: Transaction) -> None:
            await _swap_restore_id(tx, unfinished, self._id, {})
            await _require_empty(tx, unfinished)

        await self._db.transact(begin)

    async def run(self, query: str, **parameters: Any) -> Any:
        async def step(tx: Transaction) -> Any:
            await _swap_restore_id(tx, self._id, self._id, {})
            return await tx.run(query, **parameters)

        return await self._db.transact(step)

    async def finish(self, instance: dict[str, Any]) -> None:
        await self._db.transact(lambda tx: _swap_restore_id(tx, self._id, None, instance))


async def _swap_restore_id(
    tx: Transaction, was: str | None, now: str | None, properties: dict[str, Any]
) -> None:
    if not await tx.run("instance/restoring", expected=was, replacement=now, properties=properties):
        raise Conflict("Another restore into this database has begun, so this one stopped.")
