"""`wellworn serve` as a child process, for the demo, a backtest or a benchmark."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import urllib3

from wellworn.core.errors import Unavailable
from wellworn.home import read_address, read_admin_key

SERVE_COMMAND = [sys.executable, "-P", "-c", "from wellworn.cli.main import main; main()", "serve"]
# Set for a child server. Its input is a pipe that closes when its parent ends, however that happens.
STOP_WITH_INPUT = "WELLWORN_STOP_WITH_INPUT"


class RunningServer(NamedTuple):
    url: str
    admin_key: str


@contextmanager
def running_server(
    home: Path, port: int = 0, env: dict[str, str] | None = None, *, workers: int = 1
) -> Iterator[RunningServer]:
    """Run `wellworn serve` as a child process, from when it answers until the block ends.

    The child inherits no database or admin key from the environment, so it cannot reach a user's data
    unless `env` names it. Its progress and errors go to this process's standard error.
    """
    withheld = ("NEO4J_", "WELLWORN_ADMIN_KEY", "WELLWORN_BROWSER_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(withheld)}
    environment |= {"WELLWORN_LOG_LEVEL": "warning", **(env or {}), STOP_WITH_INPUT: "1"}
    command = [*SERVE_COMMAND, f"--home={home}", f"--port={port}", f"--workers={workers}"]
    earlier = read_address(home)
    # In a session of its own, or Ctrl-C would stop it while the block still needs it.
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
    ) as child:
        try:
            while not ((address := read_address(home)) and address != earlier and _healthy(address["url"])):
                if child.poll() is not None:
                    raise Unavailable(f"The server ended with status {child.returncode}. Its error is above.")
                time.sleep(0.05)
            key = environment.get("WELLWORN_ADMIN_KEY") or read_admin_key(home)
            yield RunningServer(address["url"], key or "")
        finally:
            if sys.platform != "win32":  # There it would kill; the closing pipe stops the child instead.
                child.terminate()
            child.communicate()


def _healthy(url: str) -> bool:
    try:
        with urllib3.PoolManager(retries=False, timeout=5) as http:
            return http.request("GET", f"{url}/healthz").status == 200
    except urllib3.exceptions.HTTPError:
        return False
