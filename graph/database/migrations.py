"""Brings a database to this version's format. Migration N is the Nth file in `cypher/migrations`."""

import re
import secrets
from typing import Any

from neo4j import AsyncManagedTransaction
from neo4j.exceptions import ClientError

from wellworn import cypher
from wellworn.core.errors import Conflict
from wellworn.graph.database.connection import Database, connected
from wellworn.graph.settings import Settings

MIGRATIONS = cypher.names("migrations")
OLDEST_NEO4J = (5, 26)


def statements(migration: str) -> list[str]:
    return [statement for statement in cypher.load(migration).split(";") if statement.strip()]


async def migrate(db: Database) -> bytes:
    """Apply any missing migrations, and return the instance's signing secret."""
    stored = await stored_instance(db)
    if "restoring" in stored:
        raise Conflict(
            "A restore into this database has not finished, so it is not served. "
            "Wait for it or, if it was interrupted, run `wellworn restore` again."
        )
    await apply_migrations(db, stored.get("format", 0), len(MIGRATIONS))
    return bytes.fromhex((await db.run("instance/read"))["secret"])


async def stored_instance(db: Database) -> dict[str, Any]:
    """Return the instance node's properties, empty for a new database.

    Raise if this version cannot use it.
    """
    await _require_supported(db)
    stored: dict[str, Any] = await db.run("instance/read") or {}
    if (current := stored.get("format", 0)) > len(MIGRATIONS):
        raise Conflict(
            f"This database has format {current}, written by a newer Wellworn; this one reads up to "
            f"{len(MIGRATIONS)}. Nothing was changed. Upgrade Wellworn."
        )
    return stored


async def apply_migrations(db: Database, current: int, wanted: int) -> None:
    """Every statement can be run twice, so a crash or a race is safe."""
    for number, migration in enumerate(MIGRATIONS[current:wanted], current + 1):
        for statement in statements(migration):
            try:
                await _apply(db, statement)
            except ClientError as error:
                # IF NOT EXISTS still fails if another server creates the index at the same moment.
                if not (
                    error.code.startswith("Neo.ClientError.Schema.") and error.code.endswith("AlreadyExists")
                ):
                    raise
                await _apply(db, statement)
        await db.run("instance/await_indexes", names=await db.run("instance/indexes"))
        await db.run("instance/migrated", format=number, secret=secrets.token_hex(32))


async def _apply(db: Database, statement: str) -> None:
    async with db.session() as session:
        await session.execute_write(_execute, statement)


async def _execute(tx: AsyncManagedTransaction, statement: str) -> None:
    await (await tx.run(statement)).consume()


async def _require_supported(db: Database) -> None:
    check_version(await db.run("instance/server"))


def check_version(version: str) -> None:
    release = tuple(map(int, re.findall(r"\d+", version)[:3]))
    needed = "Wellworn needs 5.26.4 or a later 5.26 LTS, or 2025.03 or later."
    if release < OLDEST_NEO4J:
        raise Conflict(f"Neo4j {version} is too old: {needed}")
    # In these releases `CREATE ()-[:$(type)]->()` reuses the first type it was given (neo4j/neo4j#13597).
    if release[:2] in ((2025, 1), (2025, 2)) or (5, 26, 0) <= release <= (5, 26, 3):
        raise Conflict(f"Neo4j {version} has a bug that stores relationships under the wrong type: {needed}")


async def prepare(settings: Settings) -> None:
    async with connected(settings) as db:
        await migrate(db)
