"""A server of version 0.1.0, checked out of this repository's history, to time today's against."""

import io
import subprocess
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wellworn.cli.server.child import RunningServer, running_server
from wellworn.graph.local import LocalNeo4j

COMMIT = "7f343cb"
_SUBPACKAGES = ("api", "cli", "core", "cypher", "graph")


def check_out(folder: Path) -> Path:
    """Lay that commit out as the `wellworn` package, and return the folder to import it from."""
    command = ["git", "archive", COMMIT, "client", *_SUBPACKAGES]
    archive = subprocess.run(
        command, cwd=Path(__file__).parents[2], check=True, stdout=subprocess.PIPE
    ).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
    package = (folder / "client").rename(folder / "wellworn")
    for name in _SUBPACKAGES:
        (folder / name).rename(package / name)
    return folder


@contextmanager
def baseline_server(folder: Path) -> Iterator[RunningServer]:
    """It has a Neo4j of its own, since it refuses a database that today's server has migrated."""
    source = check_out(folder / "source")
    with LocalNeo4j(folder / "database") as db:
        environment = {"NEO4J_URI": db.uri, "NEO4J_USERNAME": db.username, "NEO4J_PASSWORD": db.password}
        with running_server(folder / "home", env=environment | {"PYTHONPATH": str(source)}) as server:
            yield server
