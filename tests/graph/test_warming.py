from threading import current_thread

from tests.support import ACCEPT, REJECT
from wellworn import cypher as queries
from wellworn.core.work import Run, Verdict
from wellworn.graph.access.caller import ADMIN_KEY, Caller
from wellworn.graph.access.store import Store
from wellworn.graph.operations.background.warm_up import warm_up
from wellworn.graph.operations.judge import judge
from wellworn.graph.operations.record import record


async def test_warming_runs_the_queries_of_a_first_record_and_verdict_and_stores_nothing(
    settings, embedder, org, cypher, monkeypatch, caplog
):
    store, used, load = Store(settings, embedder=embedder), set(), queries.load
    await store.open()

    def noting(name):
        if current_thread() is own_thread:  # The session's server runs its background jobs on another.
            used.add(name)
        return load(name)

    try:
        own_thread = current_thread()
        monkeypatch.setattr(queries, "load", noting)
        await warm_up(store)
        warmed = used.copy()
        used.clear()
        work = {"namespace": f"{org}/shop", "nodeType": "task", "text": "Say hello"}
        caller = Caller(store, ADMIN_KEY)
        runs = [Run(work=work, actor=actor, output="Hello", verdict=ACCEPT) for actor in ("model", "other")]
        _, second = await record(caller, runs)
        await judge(caller, second.impl.id, Verdict(**REJECT))
        needed = used.copy()
    finally:
        await store.close()
    assert {"changes/lock", "rows/read", "rows/save"} <= needed and needed - warmed == set()
    assert cypher("MATCH (n:Wellworn) WHERE n.tenant STARTS WITH '_w' RETURN n") == []
    assert "could not be warmed" not in caplog.text
