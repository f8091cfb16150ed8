"""Embeds the text of accepted work with the current embedding model."""

from collections.abc import Iterable
from itertools import islice

from wellworn.core.work import Work
from wellworn.graph.access.store import Store
from wellworn.graph.nodes.examples import Example
from wellworn.graph.nodes.precedents import Wording, wording_text
from wellworn.graph.nodes.rows import revive
from wellworn.graph.pipeline.writer import Writes
from wellworn.graph.unit_of_work import Write

_BATCH_SIZE = 32

Vectors = dict[str, bytes]


async def vectors_for(store: Store, works: Iterable[Work]) -> Vectors:
    """The first few texts of a write are embedded before it. The rest follow in the background."""
    if not store.embedder.ready:
        return {}
    texts = list(islice(dict.fromkeys(filter(None, map(wording_text, works))), _BATCH_SIZE))
    return dict(zip(texts, await store.embed(texts), strict=True)) if texts else {}


def attach(store: Store, write: Write, wording_id: str | None, vectors: Vectors) -> None:
    wording = write.rows.get(wording_id or "")
    if (
        isinstance(wording, Wording | Example)
        and wording.text in vectors
        and wording.embedded_by != store.embedder.name
    ):
        wording.vector, wording.embedded_by = vectors[wording.text], store.embedder.name


async def embed_stale(store: Store) -> bool:
    """Embed some of the wordings and examples that a large write left, or that another model embedded."""
    if not store.embedder.ready:
        return False
    found = await store.db.run("wordings/stale", model=store.embedder.name, limit=_BATCH_SIZE)
    stale = [row for row in map(revive, found) if isinstance(row, Wording | Example)]
    vectors = {wording.text: (await store.embed([wording.text]))[0] for wording in stale}
    for tenant in {wording.tenant for wording in stale}:
        ids = [wording.id for wording in stale if wording.tenant == tenant]

        async def save(writes: Writes, tenant: str = tenant, ids: list[str] = ids) -> None:
            for wording_id in ids:
                attach(store, writes[tenant], wording_id, vectors)

        await store.writer.update_if_present(tenant, save, ids)
    return bool(stale)
