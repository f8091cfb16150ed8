"""Faults under mixed load, on a Neo4j and a server of its own: `uv run python -m bench.faults`.

After each trial, every acknowledged run and verdict must be stored exactly once, and `verify` must find nothing.
"""

import argparse
import errno
import os
import signal
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil
from neo4j import GraphDatabase

from bench.fault_rig import Line, Load, paused, teach_replay, until, workers_of
from wellworn import Client
from wellworn.cli.server.child import running_server
from wellworn.core.errors import Unavailable
from wellworn.graph.cache.worker import LEASE_SECONDS
from wellworn.graph.local import LocalNeo4j


class Rig:
    def __init__(self, stack, folder, disk=None):
        self.disk, self.home = disk, folder / "server"
        store = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=disk or folder)))
        self.neo4j = stack.enter_context(LocalNeo4j(store, memory="512m"))
        self.line = stack.enter_context(closing(Line(self.neo4j.uri)))
        env = {"NEO4J_URI": self.line.uri, "NEO4J_PASSWORD": self.neo4j.password}
        self.server = stack.enter_context(running_server(self.home, env=env, workers=2))
        self.client = stack.enter_context(Client(*self.server))
        self.stale_replays = 0
        until(lambda: teach_replay(self.client, "watch"))
        self.replayed, _ = teach_replay(self.client, "watch")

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


TRIALS = {kill_neo4j: 20, kill_worker: 20, cut_commit: 20, freeze_neo4j: 2, pause_worker: 2, fill_disk: 1}


def run(rig, trial, given):
    """Returns how often the fault was caused, the load, and what was wrong after it."""
    times, deadline = min(TRIALS[trial], given.times or TRIALS[trial]), time.monotonic() + 60 * given.minutes
    rig.stale_replays = 0
    with Load(*rig.server, trial.__name__, clients=given.clients, rest=given.rest) as load:
        load.progress()
        for number in range(times):
            trial(rig, load, number)
            until(rig.replays)
            load.progress()
            print(f"{trial.__name__} {number + 1}/{times}", file=sys.stderr, flush=True)
            if time.monotonic() > deadline:
                break
    stale = {"replays past the lease": rig.stale_replays} if rig.stale_replays else {}
    return number + 1, load, load.faults(rig.cypher) | stale


def main():
    names = {trial.__name__: trial for trial in TRIALS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=list(names))
    parser.add_argument("--times", type=int, help="repeat each fault at most this often")
    parser.add_argument("--minutes", type=float, default=60, help="stop repeating a fault after this long")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--rest", type=float, default=0.1, help="a client's mean pause, in seconds")
    parser.add_argument("--disk", type=Path, help="a small file system, such as a tmpfs, that may be filled")
    given, failed = parser.parse_args(), False
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        rig = Rig(stack, Path(folder), given.disk)
        for trial in map(names.get, given.only):
            if trial is fill_disk and not given.disk:
                print("fill_disk: not run, since no --disk was given")
                continue
            times, load, faults = run(rig, trial, given)
            failed |= bool(faults)
            print(
                f"{trial.__name__} x{times}, {given.clients} clients: {len(load.runs)} runs and "
                f"{len(load.verdicts)} later verdicts acknowledged, {len(load.errors)} calls failed "
                f"(the longest in {load.longest_failure:.0f} s, retries included); wrong: {faults or 'nothing'}",
                flush=True,
            )
    sys.exit(failed)


if __name__ == "__main__":
    main()
