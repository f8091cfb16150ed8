"""What the fault trials and their short form in the tests share: a line that can be cut, and a load with a ledger."""

import os
import signal
import socket
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from itertools import count
from random import Random
from urllib.parse import urlsplit

import psutil

from wellworn import Client
from wellworn.cli.commands.verify import QUERY as VERIFY
from wellworn.core.errors import Unavailable, WellwornError
from wellworn.home import read_address

# Bolt's COMMIT message, as one chunk: its length, an empty structure with the tag 0x12, and the end mark.
COMMIT = b"\x00\x02\xb0\x12\x00\x00"
ROLLBACK = b"\x00\x02\xb0\x13\x00\x00"
ANSWER = {"answer": "Open the settings page, choose Reset, and follow the link that we send you."}


class Line:
    """A proxy on loopback in front of a Bolt port. It can go silent, or cut a connection at a run's commit."""

    def __init__(self, uri):
        self._target = urlsplit(uri).hostname, urlsplit(uri).port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.uri = f"bolt://127.0.0.1:{self._listener.getsockname()[1]}"
        self.cuts = []
        """For each of the next commits to cut: whether Neo4j gets it first."""
        self.flowing = threading.Event()
        self.flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.flowing.set()
        _hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._join, args=[self._listener.accept()[0]], daemon=True).start()

    def _join(self, near):
        with near, suppress(OSError), socket.create_connection(self._target) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            answers = threading.Thread(target=self._answer, args=[far, near], daemon=True)
            answers.start()
            with suppress(OSError):
                self._ask(near, far, answers)
            _hang_up(far)

    def _ask(self, near, far, answers):
        saves_run = False
        while data := near.recv(2**16):
            self.flowing.wait()
            # A worker's warm-up saves runs and rolls them back, and the next commit there is of something else.
            saves_run = (saves_run or b"verdicts" in data) and not data.endswith(ROLLBACK)
            if data.endswith(COMMIT):
                with suppress(IndexError):
                    if saves_run:
                        delivered = self.cuts.pop()
                        _hang_up(near)
                        if delivered:
                            far.sendall(data)
                            answers.join()
                        return
                saves_run = False
            far.sendall(data)

    def _answer(self, far, near):
        with suppress(OSError):
            while data := far.recv(2**16):
                self.flowing.wait()
                near.sendall(data)
        with suppress(OSError):
            near.shutdown(socket.SHUT_RDWR)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()


@contextmanager
def paused(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def workers_of(home):
    """The process ids of the workers of the server in this home."""
    children = psutil.Process(int(read_address(home)["pid"])).children()
    alive = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    return sorted(child.pid for child in alive if "spawn_main" in " ".join(child.cmdline()))


def until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while True:
        with suppress(Unavailable):
            if condition():
                return
        if time.monotonic() > deadline:
            raise TimeoutError(f"not within {seconds} s")
        time.sleep(0.2)


def teach_replay(client, org):
    """Work that replays, and the ids of the runs that taught it."""
    client.set_policy(org, observations=4, trust=0.3, trust_floor=0.2, compression=10.0, audit_rate=0.0)
    work = {"namespace": f"{org}/help", "nodeType": "question", "text": "How do I reset my password?"}
    accept = {"evaluator": "checker", "accepted": True}
    taught = client.record_many(
        {"work": work, "actor": f"model{n % 2}", "thread": f"lesson{n}", "output": ANSWER, "verdict": accept}
        for n in range(8)
    )
    return work, [recorded.impl.id for recorded in taught]


class ClientThreads:
    """Runs each function in a thread for the length of a block. Each must return once `_ending` is set."""

    def __init__(self, url, key, functions):
        self.client, self._ending = Client(url, key, timeout=60), threading.Event()
        self._threads = [threading.Thread(target=function, daemon=True) for function in functions]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, failure, *_):
        self._ending.set()
        for thread in () if failure else self._threads:
            thread.join()
        self.client.close()


class Load(ClientThreads):
    """Clients that match, record and judge until the block ends, and note what was acknowledged.

    A write that fails is sent again until it is acknowledged, apart from some batches, which are given up.
    """

    def __init__(self, url, key, org, *, clients, rest=0.0):
        super().__init__(url, key, [partial(self._work, Random(n)) for n in range(clients)])
        self.org, self._rest = org, rest
        self.runs, self.verdicts, self.given_up = {}, [], []
        self.errors, self.longest_failure = [], 0.0
        self.write_seconds = []
        self._numbers = count()

    def progress(self, runs=5):
        """Wait until so many more runs have been acknowledged."""
        goal = len(self.runs) + runs
        until(lambda: len(self.runs) >= goal)

    def _work(self, random):
        own = []
        while not self._ending.wait(random.uniform(0, 2 * self._rest)):
            roll = random.random()
            if roll < 0.2 and own:
                dated = datetime.now(UTC).isoformat()
                verdict = {"evaluator": "reviewer", "accepted": roll > 0.03, "reason": dated, "at": dated}
                run = random.choice(own)
                if self._call(self.client.judge, run, verdict):
                    self.verdicts.append((run, dated))
                continue
            runs = [self._run(random) for _ in range(3 if roll > 0.8 else 1)]
            if recorded := self._call(self.client.record_many, runs, persist=roll < 0.9):
                own += [result.impl.id for result in recorded]
                self.runs.update(
                    {run["thread"]: result.impl.id for run, result in zip(runs, recorded, strict=True)}
                )
            else:
                self.given_up.append([run["thread"] for run in runs])

    def _run(self, random):
        name = f"user{random.randrange(300)}"
        work = {
            "namespace": f"{self.org}/shop{random.randrange(4)}",
            "nodeType": "note",
            "input": {"name": name},
        }
        decision = self._call(self.client.match, work, persist=False)
        return {
            "work": work,
            "actor": f"model{random.randrange(2)}",
            "thread": f"t{next(self._numbers)}",
            "followed": [decision.id] if decision else [],
            "dependencies": [f"tool@{random.randrange(3)}"],
            "output": {"to": name, "message": "Your order leaves our warehouse tomorrow morning."},
            "verdict": {"evaluator": "checker", "accepted": True} if random.random() < 0.8 else None,
        }

    def _call(self, operation, *arguments, persist=True):
        while True:
            began = time.monotonic()
            try:
                result = operation(*arguments)
                if operation != self.client.match:
                    self.write_seconds.append(time.monotonic() - began)
                return result
            except WellwornError as error:
                self.errors.append(error.code)
                self.longest_failure = max(self.longest_failure, time.monotonic() - began)
                if not (persist and isinstance(error, Unavailable)):
                    return None
            time.sleep(0.1 + self._rest)

    def faults(self, cypher):
        """All that is wrong with what is stored, by count. `cypher` runs a query and returns its rows."""
        query = "MATCH (i:Impl {tenant: $org}) WHERE i.seq > 0 RETURN i.thread, i.id, i.verdicts"
        stored = cypher(query, org=self.org)
        copies, verdicts = Counter(row[0] for row in stored), {row[1]: row[2] for row in stored}
        found = self.client.query(VERIFY, org=self.org)["verify"]
        faults = {
            "lost runs": sum(run not in verdicts for run in self.runs.values()),
            "doubled runs": sum(n > 1 for n in copies.values()),
            "lost or doubled verdicts": sum(
                verdicts.get(run, "").count(f'"reason":"{reason}"') != 1 for run, reason in self.verdicts
            ),
            "half-stored batches": sum(len({copies[t] for t in batch}) > 1 for batch in self.given_up),
            "errors other than UNAVAILABLE": sum(code != "UNAVAILABLE" for code in self.errors),
            "differences": found["differenceCount"],
            "checks skipped": len(found["skipped"]),
        }
        return {name: number for name, number in faults.items() if number}
