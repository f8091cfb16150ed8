from wellworn import cypher
from wellworn.graph.access.store import Store
from wellworn.graph.cache import worker
from wellworn.graph.database.connection import connected
from wellworn.graph.nodes.runs import Dependency
from wellworn.graph.operations.background.upkeep import running


async def test_a_start_waits_longer_for_the_database_than_a_request_does(settings, embedder, monkeypatch):
    store = Store(settings, embedder=embedder)
    with monkeypatch.context() as patch:
        patch.setattr(worker, "_POLL_TIMEOUT_SECONDS", 0)
        await store.open()
    try:
        assert store.index.root.target >= 0
    finally:
        await store.close()


async def test_a_node_deleted_while_it_is_read_is_left_out(settings, monkeypatch):
    load, as_read = cypher.load, "RETURN [{id: 'a'}, {}, {id: 'b'}]"
    monkeypatch.setattr(cypher, "load", lambda name: as_read if name == "deleted" else load(name))
    async with connected(settings) as db:
        assert await db.run("deleted") == [{"id": "a"}, {"id": "b"}]


async def test_a_row_that_one_write_replaces_deletes_and_puts_again_is_stored(
    settings, embedder, cypher, org
):
    def row(name):
        return Dependency(id=f"dep_{org}", tenant=org, name=name)

    async def first(writes):
        writes[org].put(row("first"))

    async def churn(writes):
        write = writes[org]
        replaced = write.put(row("second"))
        await write.flush()
        write.delete(replaced)
        await write.flush()
        write.put(row("third"))

    async with running(Store(settings, embedder=embedder)) as store:
        for work in (first, churn):
            await store.writer.submit([org], work)
    assert cypher("MATCH (n:Wellworn {id: $id}) RETURN n.name", id=f"dep_{org}") == [["third"]]
