"""What the gateway's benchmarks share: a server in front of a stand-in, and throw-away environments for peers."""

import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import urllib3
from prometheus_client.parser import text_string_to_metric_families

from bench.gateway_upstream import environment
from wellworn.cli.server.child import RunningServer, running_server


@contextmanager
def gateway_server(upstream_url: str) -> Iterator[RunningServer]:
    """On a new Neo4j, or on the one that WELLWORN_TEST_NEO4J_URI names."""
    given = {
        name.removeprefix("WELLWORN_TEST_"): value
        for name, value in os.environ.items()
        if "TEST_NEO4J" in name
    }
    with (
        TemporaryDirectory(prefix="wellworn-") as home,
        running_server(Path(home), env=environment(upstream_url) | given) as server,
    ):
        yield server


def counts(server: RunningServer, name: str, org: str) -> Counter[str]:
    """The gateway's `calls` or `runs`, by result."""
    page = urllib3.request(
        "GET", f"{server.url}/metrics", headers={"authorization": f"Bearer {server.admin_key}"}, timeout=120
    )
    found = Counter[str]()
    for family in text_string_to_metric_families(page.data.decode()):
        for sample in family.samples:
            if sample.name == f"wellworn_gateway_{name}_total" and sample.labels["namespace"] == org:
                found[sample.labels["result"]] += int(sample.value)
    return found


def wait_until_recorded(server: RunningServer, org: str) -> None:
    while counts(server, "runs", org).total() < counts(server, "calls", org).total():
        time.sleep(0.5)


def python_environment(folder: Path, packages: list[str]) -> Path:
    """Returns its `bin`. It is made on first use."""
    if not (folder / "installed").exists():
        subprocess.run(
            ["uv", "venv", "-q", "--allow-existing", "--python", sys.executable, folder], check=True
        )
        subprocess.run(
            ["uv", "pip", "install", "-q", "--no-config", "--python", folder, *packages], check=True
        )
        (folder / "installed").touch()
    return folder / "bin"


def peer_environment(**more: str) -> dict[str, str]:
    """A peer gets none of the user's keys or tracing settings."""
    return {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ} | more
