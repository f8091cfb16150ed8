"""One Neo4j and one server for a whole run."""

import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from neo4j import Driver, GraphDatabase

from bench.speed.timing import Http
from bench.speed.workloads import Workloads
from wellworn import Client
from wellworn.cli.server.child import RunningServer, running_server
from wellworn.graph.access.caller import ADMIN_KEY, Caller
from wellworn.graph.access.store import Store
from wellworn.graph.cache.embedding import Embedder
from wellworn.graph.local import LocalNeo4j
from wellworn.graph.operations.background.upkeep import running
from wellworn.graph.settings import Settings
from wellworn.home import read_address

_NOT_EMBEDDED = "MATCH (n:Wording|Example) WHERE n.embeddedBy <> $model RETURN 1 LIMIT 1"


@dataclass
class Rig:
    folder: Path
    environment: dict[str, str]
    server: RunningServer
    client: Client
    http: Http
    made: Workloads
    model: Embedder
    scale: float
    neo4j_pid: int

    def size(self, full: int) -> int:
        return max(60, int(full * self.scale))

    @property
    def settings(self) -> Settings:
        return Settings(**{name.lower(): value for name, value in self.environment.items()})

    def processor_seconds(self) -> tuple[float, float]:
        """What the worker and Neo4j have used so far."""
        worker = int((read_address(self.folder / "home") or {})["pid"])
        return sum(psutil.Process(worker).cpu_times()[:2]), sum(
            psutil.Process(self.neo4j_pid).cpu_times()[:2]
        )

    def driver(self) -> Driver:
        uri, *auth = (self.environment[f"NEO4J_{name}"] for name in ("URI", "USERNAME", "PASSWORD"))
        return GraphDatabase.driver(
            uri, auth=tuple(auth), telemetry_disabled=True, notifications_min_severity="OFF"
        )

    def wait_until_embedded(self) -> None:
        """A worker embeds what a batch stored in the background, which would disturb a timing."""
        with self.driver() as driver:
            while driver.execute_query(_NOT_EMBEDDED, model=self.model.name).records:
                time.sleep(1)

    @asynccontextmanager
    async def in_process(self) -> AsyncIterator[Caller]:
        """A second worker, inside the benchmark's own process."""
        async with running(Store(self.settings, embedder=self.model)) as store:
            yield Caller(store, ADMIN_KEY)


@contextmanager
def rigged(folder: Path, seed: int, scale: float) -> Iterator[Rig]:
    model = Embedder()
    model.load()
    with LocalNeo4j(folder / "database") as db:
        environment = {"NEO4J_URI": db.uri, "NEO4J_USERNAME": db.username, "NEO4J_PASSWORD": db.password}
        with running_server(folder / "home", env=environment) as server, Client(*server) as client:
            pid = int(db.pid_file.read_text())
            yield Rig(folder, environment, server, client, Http(server), Workloads(seed), model, scale, pid)
