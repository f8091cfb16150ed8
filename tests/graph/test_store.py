from wellworn.graph.memory import index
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
