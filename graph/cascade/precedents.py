"""The accepted runs nearest to a piece of work, by boundary or by text, within its project and environment."""

from wellworn.core.canonical import Json, canonical
from wellworn.core.hashing import work_hash
from wellworn.core.namespace import scope_of
from wellworn.core.nearest import delta
from wellworn.core.work import Work
from wellworn.graph.cascade.inquiry import Inquiry
from wellworn.graph.reading import select
from wellworn.graph.storage.ledgers import boundary_id, wording_text
from wellworn.graph.storage.runs import Impl

MOST = 3
_WORDINGS = 2 * MOST
_CONSIDERED = 20


def _boundary(work: Work) -> str:
    return boundary_id(scope_of(work.namespace), work_hash(work, 3))


async def boundary_known(inquiry: Inquiry) -> bool:
    if _boundary(inquiry.work) not in inquiry.scope.rows:
        return False
    # A key limited to one job must not learn what the others have done.
    sees_all = inquiry.recalls is None and inquiry.caller.sees(scope_of(inquiry.work.namespace))
    return sees_all or bool(await _latest(inquiry))


def _offered(inquiry: Inquiry, impls: list[Impl]) -> list[Impl]:
    """One end user's run is no precedent for another."""
    return [
        impl
        for impl in impls
        if not inquiry.recalled(impl.pattern_id, impl.seq) and impl.user in (None, inquiry.user)
    ]


async def _latest(inquiry: Inquiry) -> list[Impl]:
    where = {"id": _boundary(inquiry.work), "subtree": inquiry.caller.key.namespace}
    return _offered(
        inquiry, await select(inquiry.caller, Impl, "impls/with_boundary", limit=_CONSIDERED, **where)
    )


async def with_boundary(inquiry: Inquiry) -> list[Impl]:
    """Those with the nearest text; then, of the latest, those that share most of the input."""
    boundary = _boundary(inquiry.work)
    found = {
        impl.id: impl
        for impl in await with_similar_text(inquiry, -1, _WORDINGS)
        if impl.boundary_id == boundary
    }
    if len(found) < MOST:
        facts = _facts(inquiry.work)
        for impl in sorted(await _latest(inquiry), key=lambda impl: delta(facts, _facts(impl.run().work))):
            found.setdefault(impl.id, impl)
    return list(found.values())[:MOST]


def _facts(work: Work) -> set[bytes]:
    fields: list[Json] = list(work.input.items()) if isinstance(work.input, dict) else [work.input]
    return {*map(canonical, fields), *(word.encode() for word in wording_text(work).lower().split())}


async def nearest_wordings(inquiry: Inquiry) -> list[tuple[str, float]]:
    store, text = inquiry.caller.store, wording_text(inquiry.work)
    if not text or not store.embedder.ready:
        return []
    wordings = await inquiry.view.wordings(scope_of(inquiry.work.namespace), store.embedder.name)
    if not wordings.rows:
        return []
    (vector,) = await store.embed([text])
    return wordings.vectors.nearest(vector, _WORDINGS)


async def with_similar_text(inquiry: Inquiry, at_least: float, enough: int = MOST) -> list[Impl]:
    ids = [wording for wording, cosine in await nearest_wordings(inquiry) if cosine >= at_least]
    where, found = {"subtree": inquiry.caller.key.namespace}, list[Impl]()
    # The spare wordings are read only if a run of the nearest may not be shown.
    for some in filter(None, (ids[:enough], ids[enough:])):
        if len(found) < enough:
            found += _offered(
                inquiry, await select(inquiry.caller, Impl, "impls/with_wording", ids=some, **where)
            )
    return sorted(found, key=lambda impl: ids.index(impl.wording_id or ""))
