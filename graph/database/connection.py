"""The connection to Neo4j: sessions, transactions, retries, and translation of the driver's errors."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from ssl import SSLCertVerificationError
from typing import Any, TypeVar

from neo4j import (
    AsyncGraphDatabase,
    AsyncManagedTransaction,
    AsyncResult,
    AsyncSession,
    AsyncTransaction,
    unit_of_work,
)
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from wellworn import cypher
from wellworn.core.errors import BadInput, Unavailable
from wellworn.core.namespace import ROOT
from wellworn.graph.database.journal import Journal
from wellworn.graph.database.watchdog import Watchdog
from wellworn.graph.settings import Settings

T = TypeVar("T")

# Below the local server's lock timeout, so that a paused worker releases its locks before other writers time
# out.
WRITE_SECONDS = 25.0
# Errors that are not the request's fault: a timeout, a database failure such as a full disk, or a node that
# another transaction deleted.
_UNAVAILABLE_CODES = (
    "Neo.ClientError.Transaction.",
    "Neo.DatabaseError.Transaction.",
    "Neo.DatabaseError.General.",
    "Neo.ClientError.Statement.EntityNotFound",
)


_UNTRUSTED = "Neo4j's TLS certificate is untrusted or for another host. SSL_CERT_FILE can name its authority."
_EXPIRED = "Neo4j's password has expired. Change it in Browser or cypher-shell, then set NEO4J_PASSWORD."


def _is_certificate_error(error: BaseException | None) -> bool:
    if isinstance(error, BaseExceptionGroup):
        return any(map(_is_certificate_error, error.exceptions))
    return error is not None and (
        isinstance(error, SSLCertVerificationError) or _is_certificate_error(error.__cause__)
    )


def bounds(tenant: str, namespace: str) -> dict[str, str]:
    """The query parameters that limit a traversal to a namespace.

    For a whole org, the tenant test is enough.
    """
    return {"tenant": tenant, "subtree": ROOT if namespace == tenant else namespace}


async def _value(result: AsyncResult, journal: Journal | None = None) -> Any:
    """Return a query's single value, or None.

    Queries collect results into one row, since the driver's cost per row is high.
    """
    rows = [row async for row in result]
    if journal and rows and len(rows[0]) > 1:
        journal.note(**rows[0]["journal"])
    value = rows[0][0] if rows else None
    # A node that another transaction deletes while it is read comes back with no properties.
    return [item for item in value if item != {}] if type(value) is list and {} in value else value


class Bulk(dict[str, Any]):
    """A large query parameter with a short repr.

    The driver calls repr on parameters even when its debug log is off.
    """

    def __repr__(self) -> str:
        return "…"


class Transaction:
    def __init__(self, managed: AsyncManagedTransaction | AsyncTransaction) -> None:
        self.journal = Journal()
        self._managed = managed
        self._sent: asyncio.Task[Any] | None = None

    async def run(self, query: str, /, **parameters: Any) -> Any:
        await self.finish()
        return await self._run(query, parameters)

    async def send(self, query: str, /, **parameters: Any) -> None:
        """Start a query without waiting for it.

        If it fails, the next call on this transaction raises its error.
        """
        await self.finish()
        self._sent = asyncio.create_task(self._run(query, parameters))

    async def finish(self) -> None:
        """Wait for the query that was sent."""
        if sent := self._sent:
            self._sent = None
            await sent

    async def abandon(self) -> None:
        if sent := self._sent:
            self._sent = None
            sent.cancel()
            await asyncio.gather(sent, return_exceptions=True)

    async def _run(self, query: str, parameters: dict[str, Any]) -> Any:
        return await _value(await self._managed.run(cypher.load(query), parameters), self.journal)

    async def lock(self, tenant: str) -> int:
        """Begin a write to a tenant, and return the revision that it will commit."""
        revision, journalled = await self.run("changes/lock", tenant=tenant) or (None, False)
        if revision is None:  # The node was deleted while this write waited for it.
            raise Unavailable("The org was erased during this write. Try again.")
        if journalled:
            self.journal.revisions[tenant] = revision
        return int(revision)

    async def save_journal(self) -> None:
        """Call after the last change. A snapshot copies a tenant anew after a write that does not."""
        if (journal := self.journal).revisions:
            await self.finish()
            revisions = list(map(list, journal.revisions.items()))
            entry = Bulk(revisions=revisions, changed=list(journal.changed), deleted=list(journal.deleted))
            await self.send("snapshot/add_entries", journal=entry)


class Database:
    def __init__(self, settings: Settings) -> None:
        self._name = settings.neo4j_database
        self._watchdog = Watchdog(self._reachable)
        try:
            self._driver = AsyncGraphDatabase.driver(
                settings.neo4j_uri or "",
                auth=(settings.neo4j_username, settings.neo4j_password.get_secret_value()),
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=3,
                connection_acquisition_timeout=10,
                initial_retry_delay=0.02,
                max_transaction_retry_time=0.5,
            )
        except (ConfigurationError, ValueError) as error:
            raise BadInput(
                f"NEO4J_URI is not a Neo4j address, such as bolt://localhost:7687: {error}"
            ) from None

    async def close(self) -> None:
        await self._watchdog.stop()
        await self._driver.close()

    async def _reachable(self) -> bool:
        try:
            async with self._driver.session(database=self._name) as session:
                await _value(await session.run(cypher.load("instance/ping")))
        except (DriverError, Neo4jError, OSError) as error:
            return isinstance(error, Neo4jError)
        return True

    @asynccontextmanager
    async def session(self) -> AsyncIterator[AsyncSession]:
        # Reads also go to the cluster's leader: a lagging follower could report a stale cache as current.
        try:
            async with self._watchdog.guard(), self._driver.session(database=self._name) as session:
                yield session
        except AuthError:
            raise Unavailable("Neo4j refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD.") from None
        except (DriverError, OSError) as error:
            raise Unavailable(
                _UNTRUSTED if _is_certificate_error(error) else "Neo4j cannot be reached. Try again shortly."
            ) from error
        except Neo4jError as error:
            if error.code == "Neo.ClientError.Database.DatabaseNotFound":
                raise Unavailable(f"Neo4j has no database {self._name}. Check NEO4J_DATABASE.") from None
            if error.code == "Neo.ClientError.Security.CredentialsExpired":
                raise Unavailable(_EXPIRED) from None
            if error.is_retryable() or error.code.startswith(_UNAVAILABLE_CODES):
                raise Unavailable(f"Neo4j could not finish the request ({error.code}). Try again.") from error
            raise

    async def run(self, query: str, /, **parameters: Any) -> Any:
        """One query in a transaction of its own, in one round trip."""
        async with self.session() as session:
            return await _value(await session.run(cypher.load(query), parameters))

    async def transact(self, work: Callable[[Transaction], Awaitable[T]]) -> T:
        """Run `work` in one write transaction, again if Neo4j says that a retry may succeed."""

        @unit_of_work(timeout=WRITE_SECONDS)
        async def attempt(managed: AsyncManagedTransaction) -> T:
            tx = Transaction(managed)
            try:
                return await work(tx)
            except asyncio.CancelledError:
                await tx.abandon()
                raise
            finally:
                await tx.finish()

        async with self.session() as session:
            return await session.execute_write(attempt)

    @asynccontextmanager
    async def hold_writes(
        self, tenants: Collection[str]
    ) -> AsyncIterator[tuple[Transaction, dict[str, int]]]:
        """A transaction for reading, during which these tenants' writes wait, and their revisions."""
        async with (
            self.session() as session,
            await session.begin_transaction(timeout=WRITE_SECONDS) as opened,
        ):
            tx = Transaction(opened)
            yield tx, dict(await tx.run("changes/hold", held={"tenants": sorted(tenants)}))


@asynccontextmanager
async def connected(settings: Settings) -> AsyncIterator[Database]:
    db = Database(settings)
    try:
        yield db
    finally:
        await db.close()
