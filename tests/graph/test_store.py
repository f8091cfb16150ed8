from wellworn import cypher
from wellworn.graph.memory import index
from wellworn.graph.storage.database import connected
from wellworn.graph.store import Store


async def test_a_start_waits_longer_for_the_database_than_a_request_does(settings, embedder, monkeypatch):
    store = Store(settings, embedder=embedder)
    with monkeypatch.context() as patch:
        patch.setattr(index, "_PATIENCE_SECONDS", 0)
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
