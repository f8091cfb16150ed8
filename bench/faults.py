"""Faults under mixed load, on a Neo4j and a server of its own: `uv run python -m bench.faults`.

After each trial, every acknowledged run and verdict must be stored exactly once, and `verify` must find nothing.
Gateway calls go on throughout, and their replays must stay within an error budget.
"""

import argparse
import errno
import os
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil
from neo4j import GraphDatabase

from bench import fault_gateway
from bench.fault_gateway import BUDGET, GatewayLoad
from bench.fault_rig import Line, Load, paused, teach_replay, until, workers_of
from bench.gateway_upstream import environment, standing_in
from wellworn import Client
from wellworn.cli.commands.verify import QUERY as VERIFY
from wellworn.cli.server.child import running_server
from wellworn.core.errors import Unavailable
from wellworn.core.evidence.trust import wilson
from wellworn.graph.cache.worker import LEASE_SECONDS
from wellworn.graph.local import LocalNeo4j


class Rig:
    def __init__(self, stack, folder, disk=None):
        self.disk, self.home = disk, folder / "server"
        store = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=disk or folder)))
        self.neo4j = stack.enter_context(LocalNeo4j(store, memory="512m"))
        self.line = stack.enter_context(closing(Line(self.neo4j.uri)))
        self.upstream = stack.enter_context(standing_in(fault_gateway.model))
        self.env = env = environment(self.upstream.url) | {
            "NEO4J_URI": self.line.uri,
            "NEO4J_PASSWORD": self.neo4j.password,
            "WELLWORN_GATEWAY_TIMEOUT_SECONDS": str(fault_gateway.TIMEOUT_SECONDS),
        }
        self.server = stack.enter_context(running_server(self.home, env=env, workers=2))
        self.client = stack.enter_context(Client(*self.server, timeout=120))
        self.stale_replays = self.unshared = 0
        until(lambda: teach_replay(self.client, "watch"))
        self.replayed, _ = teach_replay(self.client, "watch")
        self.client.set_policy(fault_gateway.ORG, max_error=BUDGET)
        with GatewayLoad(*self.server, clients=8, rest=0.05) as self.gateway:
            self.gateway.wait_for("replay", 20)

    def cypher(self, query, **parameters):
        auth = self.neo4j.username, self.neo4j.password
        with GraphDatabase.driver(self.neo4j.uri, auth=auth, telemetry_disabled=True) as driver:
            return [row.values() for row in driver.execute_query(query, parameters).records]

    def neo4j_pid(self):
        return int(self.neo4j.pid_file.read_text())

    def replays(self):
        return self.client.match(self.replayed).zone == "REPLAY"

    def expect_no_replay(self):
        time.sleep(LEASE_SECONDS)
        with suppress(Unavailable):
            self.stale_replays += self.replays()


def kill_neo4j(rig, load, _):
    os.kill(rig.neo4j_pid(), signal.SIGKILL)
    rig.expect_no_replay()


def kill_worker(rig, load, number):
    # The one that has been up longest has the clients' connections.
    until(lambda: len(workers_of(rig.home)) == 2 and all(map(_serving, workers_of(rig.home))))
    os.kill(min(workers_of(rig.home), key=lambda pid: psutil.Process(pid).create_time()), signal.SIGKILL)
    time.sleep(1)


def _serving(pid):
    return any(c.status == psutil.CONN_ESTABLISHED for c in psutil.Process(pid).net_connections("tcp"))


def cut_commit(rig, load, number):
    rig.line.cuts.append(number % 2 == 0)
    until(lambda: not rig.line.cuts)


def freeze_neo4j(rig, load, _):
    with paused(rig.neo4j_pid()):
        rig.expect_no_replay()
        failed = len(load.errors)
        until(lambda: len(load.errors) > failed + 20)


def pause_worker(rig, load, number):
    """For longer than a write may last, so that the other worker gets a lock that this one held."""
    with paused(workers_of(rig.home)[number % 2]):
        time.sleep(30)


def fill_disk(rig, load, _):
    with tempfile.TemporaryFile(dir=rig.disk, buffering=0) as ballast:
        try:
            while ballast.write(bytes(2**20)):
                pass
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        failed = len(load.errors)
        until(lambda: len(load.errors) > failed + 50)


def _break_upstream(rig, fault):
    rig.upstream.fault = fault
    rig.gateway.wait_for(None, 10)
    rig.upstream.fault = None


def hang_upstream(rig, load, _):
    _break_upstream(rig, fault_gateway.hang)


def fail_upstream(rig, load, _):
    _break_upstream(rig, fault_gateway.fail)


def cut_upstream(rig, load, _):
    _break_upstream(rig, fault_gateway.cut)


def second_server(rig, load, number):
    """Another server on the database. Alone, it would need more model calls than this to meet the budget."""
    with running_server(rig.home.with_name(f"second{number}"), env=rig.env) as second:
        with GatewayLoad(*second, clients=1, rest=0.2) as calls:
            calls.wait_for("replay", 1)
            rig.unshared += calls.count("model") >= 2 / BUDGET
            calls.wait_for("replay", 20)
        rig.gateway.calls += calls.calls


TRIALS = {
    hang_upstream: 1,
    fail_upstream: 1,
    cut_upstream: 2,
    second_server: 1,
    kill_worker: 3,
    kill_neo4j: 1,
    cut_commit: 6,
    freeze_neo4j: 1,
    pause_worker: 1,
    fill_disk: 1,
}
_REPLAYS_AFTER_A_FAULT = 40


def run(rig, trial, given):
    """Returns how often the fault was caused, the load, the gateway's counts, and what was wrong after it."""
    times, deadline = given.times or TRIALS[trial], time.monotonic() + 60 * given.minutes
    rig.stale_replays = rig.unshared = 0
    with (
        Load(*rig.server, trial.__name__, clients=given.clients, rest=given.rest) as load,
        GatewayLoad(*rig.server, clients=given.clients, rest=given.rest) as rig.gateway,
    ):
        load.progress()
        for number in range(times):
            trial(rig, load, number)
            until(rig.replays)
            load.progress()
            rig.gateway.wait_for("replay", _REPLAYS_AFTER_A_FAULT)
            print(f"{trial.__name__} {number + 1}/{times}", file=sys.stderr, flush=True)
            if time.monotonic() > deadline:
                break
    counts, faults = rig.gateway.tally(rig.cypher, seconds=20 if trial is kill_worker else 300)
    more = {
        "replays past the lease": rig.stale_replays,
        "servers that did not use the shared evidence": rig.unshared,
        # A worker's queue of calls to record dies with it.
        "unrecorded calls": trial is not kill_worker and counts["answered but not recorded"],
        # The budget bounds a rate, so a short trial fails only if chance cannot explain its count.
        "wrong replays over the budget": _is_over_budget(counts) and counts["wrong replays"],
        "differences in the gateway's org": rig.client.query(VERIFY, org=fault_gateway.ORG)["verify"][
            "differenceCount"
        ],
    }
    return number + 1, load, counts, load.faults(rig.cypher) | faults | {k: n for k, n in more.items() if n}


def _is_over_budget(counts):
    return wilson(counts["wrong replays"], counts["replays"])[0] > BUDGET


def main():
    names = {trial.__name__: trial for trial in TRIALS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=list(names))
    parser.add_argument("--times", type=int, help="repeat each fault this often")
    parser.add_argument("--minutes", type=float, default=60, help="stop repeating a fault after this long")
    parser.add_argument("--clients", type=int, default=8, help="of the API, and as many of the gateway")
    parser.add_argument("--rest", type=float, default=0.1, help="a client's mean pause, in seconds")
    parser.add_argument("--disk", type=Path, help="a small file system, such as a tmpfs, that may be filled")
    given, failed, total = parser.parse_args(), False, Counter()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        rig = Rig(stack, Path(folder), given.disk)
        for trial in map(names.get, given.only):
            if trial is fill_disk and not given.disk:
                print("fill_disk: not run, since no --disk was given")
                continue
            times, load, counts, faults = run(rig, trial, given)
            total.update(counts)
            failed |= bool(faults)
            print(
                f"{trial.__name__} x{times}, {given.clients} clients: {len(load.runs)} runs and "
                f"{len(load.verdicts)} later verdicts acknowledged, {len(load.errors)} calls failed "
                f"(the longest in {load.longest_failure:.0f} s, retries included); "
                f"gateway: {counts}; wrong: {faults or 'nothing'}",
                flush=True,
            )
    print(
        f"In all, {total['wrong replays']} of {total['replays']} replays were wrong, under a budget of {BUDGET:.0%}."
    )
    sys.exit(failed or total["wrong replays"] > BUDGET * total["replays"])


if __name__ == "__main__":
    main()
