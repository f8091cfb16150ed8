from tests.support import ACCEPT
from wellworn import cypher as queries
from wellworn.core.work import Run
from wellworn.graph.access import ADMIN_KEY, Caller
from wellworn.graph.record import record
from wellworn.graph.store import Store
from wellworn.graph.warming import warm


async def test_warming_runs_the_queries_of_a_first_record_and_stores_nothing(
    settings, embedder, org, cypher, monkeypatch, caplog
):
    store, used, load = Store(settings, embedder=embedder), set(), queries.load
    await store.open()
    try:
        monkeypatch.setattr(queries, "load", lambda name: used.add(name) or load(name))
        await warm(store)
        warmed = used.copy()
        used.clear()
        work = {"namespace": f"{org}/shop", "nodeType": "task", "text": "Say hello"}
        await record(
            Caller(store, ADMIN_KEY), [Run(work=work, actor="model", output="Hello", verdict=ACCEPT)]
        )
    finally:
        await store.close()
    assert {"changes/lock", "rows/read", "rows/save"} <= used & warmed
    assert cypher("MATCH (n:Wellworn) WHERE n.tenant STARTS WITH '_w' RETURN n") == []
    assert "could not be warmed" not in caplog.text
