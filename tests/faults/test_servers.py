"""Servers that share a database and nothing else."""

import gc
from contextlib import closing

import pytest

from bench.fault_rig import Line
from tests.fixtures import serving
from tests.graph.test_budget import observe, ticket
from tests.support import Api
from wellworn.graph.access.store import Store
from wellworn.graph.database import watchdog
from wellworn.graph.operations.background import upkeep

BUDGET = 0.02
EACH = 95
"""This budget needs at least 100 trials, so what one server records cannot meet it."""


def test_two_servers_share_one_budgets_evidence(api, another_worker, eventually):
    servers, (work, output) = (api, another_worker()), ticket(api, 1000)

    def replayed():
        return [(server.match(work, max_error=BUDGET)["replay"] or {}).get("output") for server in servers]

    observe(servers[0], (ticket(api, n) for n in range(EACH)))
    assert replayed() == [None, None]
    observe(servers[1], (ticket(api, n) for n in range(EACH, 2 * EACH)))
    assert eventually(lambda: replayed() == [output, output])
    # The model changes, and only the second server sees that.
    observe(servers[1], ((ticket(api, n)[0], {"queue": "Front desk"}) for n in range(2000, 2012)))
    assert eventually(lambda: replayed() == [None, None])


@pytest.mark.filterwarnings("ignore:unclosed:ResourceWarning")
def test_a_worker_that_starts_during_an_outage_waits_for_it_to_end(
    url, settings, embedder, org, monkeypatch, caplog
):
    with closing(Line(settings.neo4j_uri)) as line:

        def end_outage(_):
            monkeypatch.undo()
            line.flowing.set()
            return True

        line.flowing.clear()
        monkeypatch.setattr(watchdog, "SILENCE_SECONDS", 0.25)
        monkeypatch.setattr(upkeep.log, "filters", [end_outage])
        with serving(
            Store(settings.model_copy(update={"neo4j_uri": line.uri}), embedder=embedder)
        ) as address:
            assert Api(address, org).trust() == 0
    gc.collect()
    assert "waiting for Neo4j" in caplog.text
