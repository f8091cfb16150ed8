"""What the SDK costs: its import, and a decorated replay against a bare `match` request.

uv run python -m bench.sdk                        # on a server of its own
uv run python -m bench.sdk --url URL --key KEY    # on a running one, in a new org
"""

import argparse
import json
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean, median

import urllib3

import wellworn
from wellworn.cli.server.child import running_server

_ROUNDS = 6
_TIMED_IMPORT = "import time; start = time.perf_counter(); {}; print(time.perf_counter() - start)"


def import_seconds(statement: str) -> float:
    command = [sys.executable, "-c", _TIMED_IMPORT.format(statement)]
    return median(float(subprocess.check_output(command)) for _ in range(_ROUNDS))


def timed(call: Callable[[], object], count: int) -> list[float]:
    seconds = []
    for _ in range(count):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return seconds


def replay_seconds(url: str, key: str, calls: int) -> dict[str, list[float]]:
    """Each way in turn, a round at a time. The decorator's runs are being stored while it is timed."""
    client, org = wellworn.Client(url, key), f"sdk-{secrets.token_hex(4)}"
    client.set_policy(org, preset="solo", audit_rate=0)

    @wellworn.reuse(f"{org}/shop", verify=lambda reply, name: name in reply, client=client, timeout=60)
    def shipping_note(name: str) -> str:
        return f"Dear {name}, your order has been packed, and leaves our warehouse tomorrow morning."

    def decorated() -> None:
        shipping_note("Ada")
        if wellworn.last().source != "replay":
            raise SystemExit(f"The decorator did not replay: {wellworn.last().lacking}")

    for _ in range(50):
        shipping_note("Ada")
        wellworn.flush()
    stored = client.query("query($id: ID!) { impl(id: $id) { work } }", id=wellworn.last().impl_id())
    work = {name: value for name, value in stored["impl"]["work"].items() if value}
    body = json.dumps({"works": [work]}).encode()
    headers = {"authorization": f"Bearer {key}", "content-type": "application/json"}
    pool = urllib3.connection_from_url(url)

    def bare() -> None:
        answer = pool.urlopen("POST", "/api/match", body, headers)
        if json.loads(answer.data)["data"][0]["zone"] != "REPLAY":
            raise SystemExit("The bare request did not replay.")

    ways = {"bare request": bare, "Client.match": lambda: client.match(work), "decorator": decorated}
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(_ROUNDS):
        for name, call in ways.items():
            seconds[name] += timed(call, max(calls // _ROUNDS, 1))
            wellworn.flush()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--calls", type=int, default=6000)
    parser.add_argument("--url")
    parser.add_argument("--key")
    options = parser.parse_args()
    if bool(options.url) != bool(options.key):
        parser.error("--url and --key go together")
    for statement in ("import wellworn", "from wellworn import Client", "from wellworn import *"):
        print(f"{statement:<30}{import_seconds(statement) * 1000:6.1f} ms")
    with ExitStack() as stack:
        url, key = options.url, options.key
        if url is None:
            home = stack.enter_context(tempfile.TemporaryDirectory())
            url, key = stack.enter_context(running_server(Path(home)))
        seconds = replay_seconds(url, key, options.calls)
    print(f"\n{'a replay':<16}{'median':>18}{'mean':>18}")
    for name, taken in seconds.items():
        cells = (
            f"{f(taken) * 1000:7.2f} ms {f(taken) / f(seconds['bare request']):6.2f}x"
            for f in (median, fmean)
        )
        print(f"{name:<16}{''.join(cells)}")


if __name__ == "__main__":
    main()
