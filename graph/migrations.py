"""Brings a database to this version's format. Migration N is the Nth file in `cypher/migrations`."""

import re
import secrets

from neo4j import AsyncManagedTransaction

from wellworn import cypher
from wellworn.core.errors import Conflict
from wellworn.graph.database import Database
from wellworn.graph.settings import Settings

MIGRATIONS = cypher.names("migrations")
OLDEST_NEO4J = (5, 26)


def statements(migration: str) -> list[str]:
    return [statement for statement in cypher.load(migration).split(";") if statement.strip()]


async def migrate(db: Database) -> bytes:
    """Returns the instance's signing secret. Every statement can be run twice, so a crash or a race is safe."""
    await _require_supported(db)
    stored = await db.run("instance/read")
    current = stored["format"] if stored else 0
    if current > len(MIGRATIONS):
        raise Conflict(
            f"This database has format {current}, written by a newer Wellworn; this one reads up to "
            f"{len(MIGRATIONS)}. Nothing was changed. Upgrade Wellworn."
        )
    for number, migration in enumerate(MIGRATIONS[current:], current + 1):
        for statement in statements(migration):
            async with db.session() as session:
                await session.execute_write(_execute, statement)
        await db.run("instance/await_indexes", names=await db.run("instance/indexes"))
        await db.run("instance/migrated", format=number, secret=secrets.token_hex(32))
    return bytes.fromhex((await db.run("instance/read"))["secret"])


async def _execute(tx: AsyncManagedTransaction, statement: str) -> None:
    await (await tx.run(statement)).consume()


async def _require_supported(db: Database) -> None:
    version = await db.run("instance/server")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_NEO4J:
        raise Conflict(f"Neo4j {version} is too old: Wellworn needs 5.26 LTS or later.")


async def prepare(settings: Settings) -> None:
    db = Database(settings)
    try:
        await migrate(db)
    finally:
        await db.close()
