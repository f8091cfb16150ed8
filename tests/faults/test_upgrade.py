"""Opening a store of graph format 1.

The released version made the file: grants, a revoked one and a peer; recalls of each kind; erasures; pruned runs;
threads with replayed and audited steps; and more runs in one org than fit in a page of the upgrade.
"""

import asyncio
from contextlib import AsyncExitStack
from datetime import datetime

import pytest

from bench.fault_rig import until
from tests.faults.conftest import FIXTURE
from wellworn.cli.commands.restore import restore
from wellworn.core.evidence.trust import DAY
from wellworn.graph.access.store import Store
from wellworn.graph.operations.admin import backup_file
from wellworn.graph.operations.background.upkeep import running
from wellworn.graph.pipeline import upgrade

FILE = FIXTURE.with_name("format-1-varied.backup")
RUNS = "MATCH (i:Impl) RETURN i.id ORDER BY i.id"
PRUNE = """MATCH (p:PolicySettings {tenant: 'threads'})
    SET p.settings = '{"pruneContentDays":5,' + substring(p.settings, 1)"""


def test_an_upgrade_survives_a_crash_and_two_workers(served, wipe, own_settings, own_cypher, embedder):
    """It begins ten days after the store's last write, so that a review and a pruning are due."""
    now = datetime.fromisoformat(backup_file.check(FILE).made_at).timestamp() + 10 * DAY
    wipe()
    restore(FILE)
    own_cypher(PRUNE)
    for index in ("example_order", "example_model", "pattern_filter"):  # An earlier test may have made them.
        own_cypher(f"DROP INDEX wellworn_{index} IF EXISTS")
    runs, save_runs = own_cypher(RUNS), upgrade._runs

    async def start(workers):
        async with AsyncExitStack() as stack:
            stores = [Store(own_settings(), clock=lambda: now, embedder=embedder) for _ in range(workers)]
            starts = (stack.enter_async_context(running(store)) for store in stores)
            return await asyncio.gather(*starts, return_exceptions=True)

    async def crash_on_the_second_page(write, job):
        crashing, finished = job.cursor, await save_runs(write, job)
        if crashing:
            await write.flush()
            raise RuntimeError
        return finished

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(upgrade, "_runs", crash_on_the_second_page)
        assert list(map(repr, asyncio.run(start(2)))) == ["RuntimeError()"] * 2
    assert own_cypher("MATCH (u:Upgrade) WHERE u.cursor > 0 RETURN u.tenant") == [["threads"]]
    assert [one for one in asyncio.run(start(2)) if not isinstance(one, Store)] == []
    with served(clock=lambda: now) as api:
        until(lambda: not own_cypher("MATCH (n:Wellworn {pending: true}) RETURN n.id"))
        found = api("{ verify { runs differences { id kind field stored expected } skipped } }")
    assert found == {"runs": len(runs), "differences": [], "skipped": []}
    assert own_cypher(RUNS) == runs
    assert [True] in own_cypher("MATCH (i:Impl {tenant: 'threads'}) RETURN DISTINCT i.pruned")
