"""Consents: the grants and peers that allow sharing. They are stored in the root tenant, which every worker
caches.
"""

from math import inf

from msgspec import field

from wellworn.core.namespace import ROOT, tenant_of
from wellworn.core.sharing.bundle import ShareLevel
from wellworn.graph.cache.partition import CachePartition
from wellworn.graph.cache.worker import WorkerCache
from wellworn.graph.nodes.rows import Row, derived_id

EVERYONE = "*"
_PART = "consents"


class Consent(Row):
    namespace: str
    created_at: float = 0.0
    revoked_at: float | None = None

    @property
    def part(self) -> str:
        return _PART

    @property
    def org(self) -> str:
        return tenant_of(self.namespace)


class Grant(Consent):
    """`namespace` shares with `to`, or with a peer."""

    level: ShareLevel
    to: str | None = None
    peer_id: str | None = None
    peer: str | None = None
    expires_at: float | None = None
    accepted: list[str] = field(default_factory=list)
    """The namespaces that agreed to receive it."""
    delivered: list[str] = field(default_factory=list)
    """The namespaces that may still hold copies."""

    def in_force(self, now: float) -> bool:
        return self.revoked_at is None and now < (self.expires_at or inf)

    @property
    def audience(self) -> str:
        """The subtree within which it may be accepted."""
        return ROOT if self.to == EVERYONE else self.to or ROOT


class Peer(Consent):
    """An org's pairing with an org of another instance."""

    name: str
    public_key: str
    url: str | None = None
    every_seconds: int


def peer_id(own_key: str, public_key: str) -> str:
    return derived_id("peer", own_key, public_key)


class ConsentCache(CachePartition):
    def grant(self, grant_id: str) -> Grant | None:
        row = self.rows.get(grant_id)
        return row if isinstance(row, Grant) else None

    def peer(self, row_id: str) -> Peer | None:
        row = self.rows.get(row_id)
        return row if isinstance(row, Peer) and row.revoked_at is None else None

    def grants(self) -> list[Grant]:
        return [row for row in self.rows.values() if isinstance(row, Grant)]

    def peers(self) -> list[Peer]:
        return [row for row in self.rows.values() if isinstance(row, Peer)]


async def consents(index: WorkerCache, *, fresh: bool = False) -> ConsentCache:
    """With `fresh`, they include what another worker wrote a moment ago."""
    if fresh:
        await index.poll()
    while True:
        part = await index.root.part(_PART, lambda: ConsentCache(_PART))
        if (await index.tenant_cache(ROOT)).holds(part):
            return part
