"""Which patterns and templates a grant covers now. It reads no content."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from wellworn.core import limits
from wellworn.core.namespace import project_of, tenant_of, within
from wellworn.core.sharing.bundle import ShareLevel
from wellworn.graph.access.store import Store
from wellworn.graph.cache.tenant import TenantCache
from wellworn.graph.learning.holds import recall_filter
from wellworn.graph.nodes.patterns import PatternTemplate, PromotionState, SharedSource
from wellworn.graph.nodes.templates import TemplateState
from wellworn.graph.sharing.consents import Grant


class TemplateSummary(NamedTuple):
    """The fields of a template that tell whether it is shared, and whether it has changed."""

    id: str
    pattern_id: str
    scope: str
    state: str
    observations: int
    rebuild_until: int
    founded_at: float
    pending: bool

    @property
    def crystallized(self) -> bool:
        return self.state == TemplateState.CRYSTALLIZED


@dataclass(frozen=True)
class Listing:
    """One shared item: a pattern with the template that proves it or, if `lent`, the template itself."""

    grant: Grant
    pattern: PatternTemplate
    stub: TemplateSummary | None
    lent: bool = False

    @property
    def id(self) -> str:
        return self.stub.id if self.stub and self.lent else self.pattern.id

    @property
    def state(self) -> PromotionState:
        if self.stub is None or self.pattern.state is PromotionState.PROMOTED:
            return PromotionState.PROMOTED
        return PromotionState.VALIDATED if self.stub.crystallized else self.pattern.state

    def source(self) -> SharedSource:
        pattern, stub = self.pattern, self.stub
        return SharedSource(
            pattern=pattern.id,
            node_type=pattern.node_type,
            layer=pattern.layer,
            only=pattern.only,
            scope=stub.scope if stub else None,
            template=stub.id if stub else None,
            crystallized=bool(stub and stub.crystallized and not self.lent),
            rebuild_until=stub.rebuild_until if stub and self.lent else None,
        )


@dataclass
class GrantListings:
    listings: dict[str, Listing] = field(default_factory=dict)
    recalled: list[str] = field(default_factory=list)


def grant_covers(tenant_cache: TenantCache, grant_namespace: str, scope: str) -> bool:
    """Whether a grant covers a scope. A project that opted out of sharing is covered only if the grant names it."""
    return within(scope, grant_namespace) and (
        grant_namespace != tenant_cache.tenant or tenant_cache.policies.of(project_of(scope)).share_structure
    )


async def listings_of(store: Store, org: str, grants: Iterable[Grant]) -> GrantListings:
    """If several grants cover a pattern, the one that discloses most applies."""
    tenant_cache, found = await store.index.tenant_cache(org), GrantListings()
    counts = {True: 0, False: 0}
    for grant in sorted(grants, key=lambda grant: (grant.level, grant.id)):
        for listing in await _listings(store, tenant_cache, grant):
            if listing.id not in found.listings and counts[listing.lent] < limits.SHARED:
                found.listings[listing.id] = listing
                counts[listing.lent] += 1
    recalled = await store.db.run("sharing/recalled", tenant=org, limit=limits.SHARED)
    found.recalled = sorted(set(recalled) - found.listings.keys())
    return found


async def _listings(store: Store, tenant_cache: TenantCache, grant: Grant) -> list[Listing]:
    now, lends = store.clock(), grant.level is ShareLevel.L0
    same_org = grant.to is not None and tenant_of(grant.to) == grant.org
    project = project_of(grant.namespace) if grant.namespace != grant.org else None
    # Templates that are still learning change with every run, so they do not leave the instance.
    states = ["CRYSTALLIZED", *(["LEARNING"] if lends and grant.to else [])]
    where = {"tenant": grant.org, "limit": limits.SHARED}
    stubs = [
        stub
        for stub in map(
            TemplateSummary._make,
            await store.db.run("sharing/templates", subtree=grant.namespace, states=states, **where),
        )
        if grant_covers(tenant_cache, grant.namespace, stub.scope)
        and not tenant_cache.policies.of(stub.scope).expired(stub.founded_at, now)
    ]
    proofs: dict[str, TemplateSummary | None] = {}
    for stub in stubs:
        proofs.setdefault(stub.pattern_id, stub)
    # A pairing alone, which stands here as a grant with no receiver, shows only what has crystallized.
    if grant.to or grant.peer:
        proofs |= dict.fromkeys(await store.db.run("sharing/promoted", project=project, **where))
    rows = map(PatternTemplate.of, await store.db.run("rows/read", ids=sorted(proofs)))
    patterns = {
        row.id: row
        for row in rows
        if row.only in (None, project) and offered(tenant_cache, row, grant.org, now)
    }
    # Within a tenant the receiver has the pattern already, unless its project keeps it.
    listings = [Listing(grant, row, proofs[row.id]) for row in patterns.values() if row.only or not same_org]
    return listings + [
        Listing(grant, patterns[stub.pattern_id], stub, lent=True)
        for stub in stubs
        if lends and stub.pattern_id in patterns and not stub.pending
    ]


def offered(tenant_cache: TenantCache, pattern: PatternTemplate, namespace: str, now: float) -> bool:
    """Whether the pattern's own tenant still offers it."""
    recalls = recall_filter(tenant_cache, namespace)
    return (
        pattern.live
        and not (recalls and recalls.stops(pattern.id, pattern.seq))
        and pattern.observations > 0
        and not tenant_cache.policies.of(tenant_cache.tenant).expired(pattern.founded_at, now)
    )
