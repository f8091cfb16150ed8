"""A rehearsal of the write path. Neo4j plans each query on its first use, which would cost a caller seconds.

Plans are cached by the types and sizes of their parameters, so real runs are recorded, and then rolled back.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from copy import copy
from secrets import token_hex
from typing import TypeVar

from wellworn.core.errors import Unavailable
from wellworn.core.work import File, Run, Verdict, Work
from wellworn.graph.access import ADMIN_KEY, Caller
from wellworn.graph.database import Database, Transaction
from wellworn.graph.match import match
from wellworn.graph.meter import Meter
from wellworn.graph.record import record
from wellworn.graph.store import Store
from wellworn.graph.writer import Writer

log = logging.getLogger(__name__)

T = TypeVar("T")


class _RolledBack(Exception):
    pass


class _Forgetful(Database):
    """The same connections, on which no transaction is committed."""

    def __init__(self, db: Database) -> None:
        vars(self).update(vars(db))

    async def transact(self, work: Callable[[Transaction], Awaitable[T]]) -> T:
        async def undone(tx: Transaction) -> T:
            await work(tx)
            raise _RolledBack

        return await super().transact(undone)


@asynccontextmanager
async def warming(store: Store) -> AsyncIterator[None]:
    """Warm in the background, while the worker answers."""
    task = asyncio.create_task(warm(store))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def warm(store: Store) -> None:
    """Stores nothing, counts in no figure, and locks only an org that does not exist."""
    stage = copy(store)
    stage.writer = Writer(_Forgetful(store.db), store.index, store.secret, store.clock)
    stage.meter = Meter(store.db, "unreported")
    caller, org = Caller(stage, ADMIN_KEY), f"warm-{token_hex(6)}"
    try:
        for runs in _scenes(org):
            with suppress(_RolledBack):
                await record(caller, runs)
        await match(caller, runs[0].work)
    except Unavailable:
        pass
    except Exception:
        log.exception("The queries could not be warmed")
    finally:
        store.index.views.pop(org, None)


def _scenes(org: str) -> list[list[Run]]:
    def run(name: str, *, code: bool = False, judged: bool = True) -> Run:
        return Run(
            work=Work(
                namespace=f"{org}/project", node_type="task", text=f"Greet {name}", input={"name": name}
            ),
            actor="model",
            output=f"Hello, {name}",
            files=[File(path="greet.py", content="def greet(name): ...")] if code else [],
            verdict=Verdict(evaluator="checker", accepted=True) if judged else None,
        )

    return [[run("Ada")], [run("Ada"), run("Alan")], [run("Ada", code=True)], [run("Ada", judged=False)]]
