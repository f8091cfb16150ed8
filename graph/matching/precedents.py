"""The accepted runs nearest to a piece of work, by boundary or by text, within its project and environment."""

from wellworn.core.canonical import Json, canonical
from wellworn.core.hashing import work_hash
from wellworn.core.namespace import scope_of
from wellworn.core.patterns.nearest import delta
from wellworn.core.work import Work
from wellworn.graph.access.reading import select
from wellworn.graph.matching.context import MatchContext
from wellworn.graph.nodes.precedents import boundary_id, wording_text
from wellworn.graph.nodes.runs import Impl

MOST = 3
_WORDINGS = 2 * MOST
_CONSIDERED = 20


def _boundary(work: Work) -> str:
    return boundary_id(scope_of(work.namespace), work_hash(work, 3))


async def boundary_known(context: MatchContext) -> bool:
    if _boundary(context.work) not in context.scope.rows:
        return False
    # A key limited to one job must not learn what the others have done.
    sees_all = context.recalls is None and context.caller.sees(scope_of(context.work.namespace))
    return sees_all or bool(await _latest_runs(context))


def _showable(context: MatchContext, impls: list[Impl]) -> list[Impl]:
    """Drop recalled runs, and runs of other end users."""
    return [
        impl
        for impl in impls
        if not context.recalled(impl.pattern_id, impl.seq) and impl.user in (None, context.user)
    ]


async def _latest_runs(context: MatchContext) -> list[Impl]:
    where = {"id": _boundary(context.work), "subtree": context.caller.key.namespace}
    return _showable(
        context, await select(context.caller, Impl, "impls/with_boundary", limit=_CONSIDERED, **where)
    )


async def with_boundary(context: MatchContext) -> list[Impl]:
    """Runs with this boundary: those with the nearest text, then the recent ones with the most similar input."""
    boundary = _boundary(context.work)
    found = {
        impl.id: impl
        for impl in await with_similar_text(context, -1, _WORDINGS)
        if impl.boundary_id == boundary
    }
    if len(found) < MOST:
        terms = _input_terms(context.work)
        for impl in sorted(
            await _latest_runs(context), key=lambda impl: delta(terms, _input_terms(impl.run().work))
        ):
            found.setdefault(impl.id, impl)
    return list(found.values())[:MOST]


def _input_terms(work: Work) -> set[bytes]:
    fields: list[Json] = list(work.input.items()) if isinstance(work.input, dict) else [work.input]
    return {*map(canonical, fields), *(word.encode() for word in wording_text(work).lower().split())}


async def nearest_wordings(context: MatchContext) -> list[tuple[str, float]]:
    store, text = context.caller.store, wording_text(context.work)
    if not text or not store.embedder.ready:
        return []
    wordings = await context.tenant_cache.wordings(scope_of(context.work.namespace), store.embedder.name)
    if not wordings.rows:
        return []
    (vector,) = await store.embed([text])
    return wordings.vectors.nearest(vector, _WORDINGS)


async def with_similar_text(context: MatchContext, at_least: float, enough: int = MOST) -> list[Impl]:
    ids = [wording for wording, cosine in await nearest_wordings(context) if cosine >= at_least]
    where, found = {"subtree": context.caller.key.namespace}, list[Impl]()
    # Read the further texts only if the nearest ones give too few runs that may be shown.
    for some in filter(None, (ids[:enough], ids[enough:])):
        if len(found) < enough:
            found += _showable(
                context, await select(context.caller, Impl, "impls/with_wording", ids=some, **where)
            )
    return sorted(found, key=lambda impl: ids.index(impl.wording_id or ""))
