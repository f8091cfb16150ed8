"""Warms Neo4j's query plan cache. Neo4j plans each query on first use, which would cost a caller seconds.

Plans are cached by the types and sizes of their parameters, so real runs are recorded, and then rolled back.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from copy import copy
from secrets import token_hex
from typing import Any, TypeVar

from wellworn.core.errors import Unavailable
from wellworn.core.work import File, Run, Step, Verdict, Work
from wellworn.graph.access.caller import ADMIN_KEY, Caller
from wellworn.graph.access.reading import visible
from wellworn.graph.access.store import Store
from wellworn.graph.analytics.meter import Meter
from wellworn.graph.database.connection import Database, Transaction
from wellworn.graph.nodes.runs import Impl
from wellworn.graph.operations.match import match
from wellworn.graph.operations.record import record
from wellworn.graph.pipeline.writer import Writer

log = logging.getLogger(__name__)

T = TypeVar("T")

_TRIES = 5


class _RolledBack(Exception):
    pass


class _RollbackDatabase(Database):
    """Shares a database's connections, but rolls back every transaction."""

    def __init__(self, db: Database) -> None:
        vars(self).update(vars(db))

    async def transact(self, work: Callable[[Transaction], Awaitable[T]]) -> T:
        async def run_and_roll_back(tx: Transaction) -> T:
            await work(tx)
            raise _RolledBack

        return await super().transact(run_and_roll_back)


@asynccontextmanager
async def warming_up(store: Store) -> AsyncIterator[asyncio.Task[None]]:
    """Warm in the background, while the worker answers. Yields the task."""
    task = asyncio.create_task(warm_up(store))
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.wait([task])


async def warm_up(store: Store) -> None:
    """Stores nothing, counts in no figure, and locks only orgs that do not exist."""
    dry_store = copy(store)
    dry_store.writer = Writer(_RollbackDatabase(store.db), store.index, store.secret, store.clock)
    dry_store.meter = Meter(store.db, "unreported")
    caller, name = Caller(dry_store, ADMIN_KEY), f"_w{token_hex(8)}"
    short, long = name[:10], name  # A string of up to ten characters has plans of its own.
    try:
        for runs in [*_sample_batches(short), _sample_batches(long)[0]]:
            for _ in range(_TRIES):
                with suppress(Unavailable):  # A cold database may take longer than a request can wait.
                    await _record_and_match(caller, runs)
                    break
        with suppress(Unavailable):
            await _plan_other_queries(dry_store, short)
    except Exception:
        log.exception("The queries could not be warmed")
    finally:
        for org in (short, long):
            store.index.tenants.pop(org, None)


async def _record_and_match(caller: Caller, runs: list[Run]) -> None:
    with suppress(_RolledBack):
        await record(caller, runs)
    await match(caller, runs[0].work)


async def _plan_other_queries(store: Store, org: str) -> None:
    """Plan what only a write to stored rows needs: a verdict, a template with much evidence, a rejection."""
    absent = f"impl_{token_hex(12)}"
    await visible(Caller(store, ADMIN_KEY), Impl, [absent])
    await store.db.run("templates/transition", templates=[{"id": absent}], now=store.clock(), seq=0)
    await store.db.run("workers/others", id=store.index.worker_id, tenants=(org,))


def _sample_batches(org: str) -> list[list[Run]]:
    """A first run, one that joins it and is then rejected, runs that await their verdicts, code, and a thread."""

    def run(name: str, **fields: Any) -> Run:
        work = Work(namespace=f"{org}/project", node_type="task", text="Greet", input={"name": name})
        return Run(work=work, actor="model", output=f"Hello, {name}", **fields)

    accept = Verdict(evaluator="checker", accepted=True)
    first, code = run("Ada", verdict=accept), [File(path="greet.py", content="def greet(name): ...")]
    reject = Verdict(evaluator="reviewer", accepted=False)
    step = Step.model_validate({"op": "find", "primitive": "GET", "args": {"name": "Ada"}, "result": "found"})
    return [
        [first],
        [first, run("Alan", verdict=accept)],
        [first, run("Alan", verdict=accept), run("Alan", verdict=reject)],
        [run("Ada", dependencies=["model@1"])],
        [run("Ada")],
        [run("Ada", verdict=accept, files=code)],
        [run("Ada", steps=[step], thread="thread")],
    ]
