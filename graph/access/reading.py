"""Reading runs, patterns and trust. What a key may not see answers as if it did not exist."""

from collections.abc import Sequence
from math import inf
from typing import Any, TypeVar

import orjson

from wellworn.core import limits
from wellworn.core.errors import BadInput, TooLarge
from wellworn.core.evidence.criteria import Criterion
from wellworn.core.evidence.trust import day_of, trust
from wellworn.core.evidence.verdicts import Standing
from wellworn.core.namespace import ROOT, project_of, scope_of, subtree, tenant_of
from wellworn.graph.access.audience import Audience
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.learning.crystallization import criteria_of
from wellworn.graph.nodes.patterns import Event, PatternTemplate, PromotionState
from wellworn.graph.nodes.recalls import Recall
from wellworn.graph.nodes.rows import END, Row
from wellworn.graph.nodes.runs import Dependency, Impl, SpecNode
from wellworn.graph.nodes.shared import Origin
from wellworn.graph.nodes.templates import Template, TemplateState
from wellworn.graph.nodes.trust import Trust, trust_id

R = TypeVar("R", bound=Row)

_TEMPLATES_SHOWN = 100
_PAGE_CHARS = 16 * 2**20


class ShortPage(list[Impl]):
    """A page that was cut short because its runs are large. More runs follow."""


def may_see(caller: Caller, row: Row) -> bool:
    """A key sees content only within its subtree, and patterns and dependencies throughout its tenant."""
    if isinstance(row, Impl | SpecNode | Recall):
        return caller.sees(row.namespace)
    if isinstance(row, Template):
        return caller.sees(row.origin)
    if isinstance(row, PatternTemplate):
        lapsed = row.terms is not None and (row.terms.until or inf) <= caller.store.clock()
        return caller.meets(row.only or row.tenant) and not lapsed
    if isinstance(row, Origin):
        return caller.meets(row.into)
    return isinstance(row, Dependency) and caller.sees_tenant(row.tenant)


async def visible(caller: Caller, kind: type[R], ids: Sequence[str]) -> list[R | None]:
    """One result for each id. Only the subtree is checked here: the calling operation checks the role."""
    rows: Sequence[Row]
    if kind is Impl:
        for run_id in ids:
            await caller.store.wait_for_run(run_id)
        rows = await _all_runs(caller, ids)
    else:
        found = await caller.store.db.run("rows/read", ids=list(ids))
        rows = [kind.of(each) for each in found if each.get("kind") == kind.__name__]
    by_id = {row.id: row for row in rows if isinstance(row, kind) and may_see(caller, row)}
    return [by_id.get(row_id) for row_id in ids]


async def _runs(caller: Caller, ids: Sequence[str], chars: int) -> list[Impl]:
    found, cut = await caller.store.db.run("impls/read", ids=list(dict.fromkeys(ids)), chars=chars)
    # A run that is erased while it is read comes back with no properties.
    runs = [run for run in map(Impl.of, filter(None, found)) if may_see(caller, run)]
    return ShortPage(runs) if cut else runs


async def _all_runs(caller: Caller, ids: Sequence[str]) -> list[Impl]:
    runs = await _runs(caller, ids, limits.ANSWER_BYTES)
    if isinstance(runs, ShortPage):
        raise TooLarge(
            f"These runs hold more than {limits.ANSWER_BYTES // 2**20} MB. "
            "Ask for fewer, or page through `impls`."
        )
    return runs


async def page_of_runs(caller: Caller, ids: Sequence[str]) -> list[Impl]:
    caller.require(Role.READ)
    return await _runs(caller, ids, _PAGE_CHARS) if ids else []


async def select_runs(caller: Caller, query: str, /, **parameters: Any) -> list[Impl]:
    """A page of the runs whose ids a query lists."""
    caller.require(Role.READ)
    return await page_of_runs(caller, await caller.store.db.run(query, **parameters))


async def read(caller: Caller, kind: type[R], ids: Sequence[str]) -> list[R | None]:
    caller.require(Role.READ)
    return await visible(caller, kind, ids)


async def select(caller: Caller, kind: type[R], query: str, /, **parameters: Any) -> list[R]:
    caller.require(Role.READ)
    return [kind.of(found) for found in await caller.store.db.run(query, **parameters)]


def page_size(first: int, field: str = "first") -> int:
    if first < 0:
        raise BadInput(f"{field}: must not be negative", field=field)
    if first > limits.PAGE:
        raise TooLarge(f"{field}: at most {limits.PAGE} a page", field=field)
    return first


def tenant_in(caller: Caller, namespace: str) -> str:
    """The tenant of a namespace that the key may read."""
    caller.require(Role.READ, subtree(namespace))
    if namespace == ROOT:
        raise BadInput("namespace: must name an org, as in acme or acme/shop", field="namespace")
    return tenant_of(namespace)


async def list_patterns(
    caller: Caller,
    namespace: str,
    *,
    node_type: str | None = None,
    layer: str | None = None,
    state: PromotionState | None = None,
    search: str | None = None,
    before: int = END,
    limit: int,
) -> list[PatternTemplate]:
    """An org's patterns or, for a namespace below it, those for which that project has evidence."""
    tenant = tenant_in(caller, namespace)
    project = project_of(namespace) if namespace != tenant else None
    filters: dict[str, Any] = {
        "nodeType": node_type,
        "layer": layer,
        "state": state,
        "search": search,
        "project": project,
    }
    filters |= {"keyProject": caller.project, "now": caller.store.clock()}
    found: list[PatternTemplate] = []
    while True:
        page = await select(
            caller, PatternTemplate, "patterns/list", tenant=tenant, before=before, limit=limit, **filters
        )
        found += await _visible_hits(caller, page, search) if search else page
        if len(page) < limit or len(found) >= limit:
            return found[:limit]
        before = page[-1].seq


async def _visible_hits(
    caller: Caller, patterns: list[PatternTemplate], search: str
) -> list[PatternTemplate]:
    """Neo4j also searches what the key may not see. Such a hit would let a caller guess hidden text."""
    audience, ids = Audience.of_key(caller), [row.id for row in patterns]
    by_founder = set(
        await caller.store.db.run(
            "patterns/founder_contains", ids=ids, search=search, subtree=caller.key.namespace
        )
    )

    def is_hit(row: PatternTemplate) -> bool:
        shown = audience.with_shown_signature(row)
        return row.id.startswith(search) or search.lower() in f"{shown.name} {shown.signature}".lower()

    return [row for row in patterns if row.id in by_founder or is_hit(row)]


async def list_impls(
    caller: Caller,
    namespace: str,
    *,
    search: str | None = None,
    node_type: str | None = None,
    standing: Standing | None = None,
    recalled: bool | None = None,
    before: int = END,
    limit: int,
) -> list[Impl]:
    escaped = orjson.dumps(search.lower()).decode()[1:-1] if search else None
    filters = {"search": escaped, "nodeType": node_type, "standing": standing, "recalled": recalled}
    where = {"tenant": tenant_in(caller, namespace), "subtree": namespace}
    return await select_runs(caller, "impls/search", before=before, limit=limit, **where, **filters)


async def instances(caller: Caller, pattern: PatternTemplate, *, before: int = END, limit: int) -> list[Impl]:
    where = {"id": pattern.id, "subtree": caller.key.namespace}
    return await select_runs(caller, "impls/of_pattern", before=before, limit=limit, **where)


async def thread(caller: Caller, namespace: str, name: str) -> list[Impl]:
    tenant_in(caller, namespace)
    ids = await caller.store.db.run("impls/thread", namespace=namespace, thread=name, limit=limits.PAGE + 1)
    if len(ids) > limits.PAGE:
        raise TooLarge(
            f"thread: has more than {limits.PAGE} runs; page through `impls` instead", field="thread"
        )
    return await _all_runs(caller, ids)


async def history(caller: Caller, pattern: PatternTemplate, limit: int) -> list[Event]:
    where = {"id": pattern.id, "subtree": caller.key.namespace}
    return await select(caller, Event, "events/of_pattern", limit=page_size(limit), **where)


async def templates_of(caller: Caller, pattern: PatternTemplate, namespace: str | None) -> list[Template]:
    if namespace is not None:
        tenant_in(caller, namespace)
    where = {"id": pattern.id, "subtree": caller.key.namespace, "scope": namespace and scope_of(namespace)}
    return await select(caller, Template, "templates/of_pattern", limit=_TEMPLATES_SHOWN, **where)


async def criteria(caller: Caller, template: Template, namespace: str) -> list[Criterion]:
    tenant_cache = await caller.tenant_cache(template.tenant)
    contributor = tenant_cache.resident(Trust, template.trust_id)
    return criteria_of(
        template, contributor, tenant_cache.policies.of(namespace), day_of(caller.store.clock())
    )


async def is_crystallized(caller: Caller, template: Template, namespace: str) -> bool:
    """As of now: decay and expiry count before the write that records them."""
    policy = (await caller.tenant_cache(template.tenant)).policies.of(namespace)
    return (
        template.state is TemplateState.CRYSTALLIZED
        and not template.pending
        and not policy.expired(template.founded_at, caller.store.clock())
        and all(criterion.met for criterion in await criteria(caller, template, namespace))
    )


async def trust_of(caller: Caller, namespace: str, actor: str, domain: str) -> float:
    tenant = tenant_in(caller, namespace)
    tenant_cache = await caller.tenant_cache(tenant)
    row = tenant_cache.resident(Trust, trust_id(tenant, actor, domain))
    half_life = tenant_cache.policies.of(tenant).half_life_days
    return trust(row.verdicts if row else (), day_of(caller.store.clock()), half_life)
