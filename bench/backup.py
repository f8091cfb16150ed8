"""A backup of one large org while it is written to: `uv run python -m bench.backup --runs 1000000`.

Four clients match, record and judge, and one run is erased meanwhile. No write may fail or take over a second, and the
restored copy must hold every run that was acknowledged before the backup began, and `verify` must find nothing new.
"""

import argparse
import asyncio
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.fault_rig import Load
from bench.large_graph import TENANT, large_graph
from wellworn import Client
from wellworn.cli.commands.verify import QUERY as VERIFY
from wellworn.cli.server.child import running_server
from wellworn.cli.server.routes import posted
from wellworn.graph.local import LocalNeo4j
from wellworn.graph.operations.admin import backup_file
from wellworn.graph.operations.admin.restore import restore
from wellworn.graph.settings import Settings

MAX_WRITE_SECONDS = 1.0
SECRET = "an answer that is erased during the backup"


def spread(seconds):
    ordered = sorted(seconds)
    median, slowest = ordered[len(ordered) // 2], ordered[-1]
    return f"{len(ordered):,} writes, median {median * 1000:,.0f} ms, slowest {slowest * 1000:,.0f} ms"


def back_up_under_load(server, file, erase_after):
    """Returns the ids of the runs that the file must hold, and what was wrong."""
    with Client(*server, timeout=600) as client, ThreadPoolExecutor() as pool:
        work = {"namespace": f"{TENANT}/private", "nodeType": "note"}
        secret = client.record({"work": work, "actor": "model", "output": SECRET}).impl.id
        with Load(*server, TENANT, clients=4, rest=0.05) as load:
            load.progress(100)
            load.write_seconds.clear()
            load.progress(200)
            print(f"before the backup: {spread(load.write_seconds)}", flush=True)
            load.write_seconds.clear()
            acknowledged, began = set(load.runs.copy().values()), time.monotonic()
            erasing = pool.submit(lambda: (time.sleep(erase_after), client.erase(secret)))
            # By the route alone, since the command's check of the file would slow this process's clients.
            download(server, file)
            seconds, during = time.monotonic() - began, load.write_seconds.copy()
            erased = erasing.done()
        erasing.result()
    print(f"the backup: {seconds:,.0f} s, {file.stat().st_size / 10**6:,.0f} MB")
    print(f"during it: {spread(during)}", flush=True)
    return acknowledged, {
        "failed calls": len(load.errors),
        "writes over a second": sum(one > MAX_WRITE_SECONDS for one in during),
        "erasure not tried, as the backup ended first": not erased,
    }


def download(server, file):
    with file.open("wb") as output, posted(*server, "/api/backup", 4 * 3600) as answer:
        shutil.copyfileobj(answer, output)


def check_file(file, acknowledged):
    missing, secrets = set(acknowledged), 0
    for part, page in backup_file.read(file):
        for _, properties in page if part == "nodes" else ():
            missing.discard(properties["id"])
            secrets += any(isinstance(value, str) and SECRET in value for value in properties.values())
    return {"lost runs": len(missing), "nodes with erased content": secrets}


def verify(server):
    with Client(*server, timeout=4 * 3600) as client:
        return client.query(VERIFY, org=TENANT)["verify"]


def restore_and_verify(folder, file, differences):
    """`large_graph` leaves out templates and evaluators, so `verify` finds `differences` before any backup."""
    with LocalNeo4j(folder / "restored") as target:
        env = {"NEO4J_URI": target.uri, "NEO4J_USERNAME": target.username, "NEO4J_PASSWORD": target.password}
        began = time.monotonic()
        asyncio.run(restore(Settings(**env), file, backup_file.check(file)))
        print(f"the restore: {time.monotonic() - began:,.0f} s", flush=True)
        with running_server(folder / "second", env=env) as server:
            found = verify(server)
    print(f"verified: {found['runs']:,} runs")
    return {
        "new differences": found["differenceCount"] - differences,
        "checks skipped": len(found["skipped"]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=50_000)
    parser.add_argument(
        "--no-restore", action="store_true", help="check only the file, which is much quicker"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        file = folder / "all.backup"
        with (
            large_graph(folder / "graph", options.runs) as graph,
            running_server(folder / "first", env=graph.env) as server,
        ):
            differences = None if options.no_restore else verify(server)["differenceCount"]
            acknowledged, faults = back_up_under_load(server, file, erase_after=options.runs / 20_000)
        faults |= check_file(file, acknowledged)
        if not options.no_restore:
            faults |= restore_and_verify(folder, file, differences)
    wrong = {name: number for name, number in faults.items() if number}
    print(f"wrong: {wrong or 'nothing'}")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
