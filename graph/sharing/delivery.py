"""Keeps the copies that this instance's grants deliver up to date with their owners."""

from collections.abc import Collection
from time import monotonic

from wellworn.core.canonical import digest
from wellworn.core.errors import Unavailable
from wellworn.core.namespace import ROOT, tenant_of
from wellworn.core.sharing.bundle import Bundle
from wellworn.graph.access.store import Store
from wellworn.graph.nodes.shared import Origin, origin_id
from wellworn.graph.pipeline.writer import Writes
from wellworn.graph.sharing.consents import Grant, consents
from wellworn.graph.sharing.listings import GrantListings, listings_of
from wellworn.graph.sharing.packing import Packer
from wellworn.graph.sharing.receiving import receive, received_versions

_MIN_PAUSE_SECONDS = 2.0


class Delivery:
    """What one grant covers at one revision of its giver."""

    def __init__(
        self, store: Store, grant: Grant, revision: int, found: GrantListings, packer: Packer
    ) -> None:
        self._store, self._grant, self._revision, self._packer = store, grant, revision, packer
        self._sources = {row_id: listing.source() for row_id, listing in found.listings.items()}
        self.stamp = digest([packer.versions, found.recalled])
        self.written: dict[str, int] = {}

    @classmethod
    async def of(cls, store: Store, grant: Grant) -> "Delivery":
        latest = dict(await store.db.run("changes/poll", tenants=[grant.org]))
        tenant_cache = await store.index.tenant_cache(grant.org, latest.get(grant.org, 0))
        revision, wanted = tenant_cache.revision, grant.accepted and grant.in_force(store.clock())
        found = await listings_of(store, grant.org, [grant]) if wanted else GrantListings()
        return cls(store, grant, revision, found, Packer(store, tenant_cache, found))

    async def deliver(self, receivers: Collection[str]) -> None:
        store, grant = self._store, self._grant
        for into in receivers:
            while await self._deliver(into):
                pass
        if ended := [into for into in receivers if not await _receives(store, grant.id, into)]:
            await _remove_receivers(store, grant.id, ended)

    async def _deliver(self, into: str) -> bool:
        """Returns whether more is to come."""
        store, grant, tenant = self._store, self._grant, tenant_of(into)
        row_id = origin_id(grant.id, into)
        have = set((await received_versions(store.db, row_id)).values())
        bundle = await self._packer.bundle(have, self._revision)
        has_changes = bundle.patterns or bundle.templates or bundle.recalled or len(bundle.kept) < len(have)
        if not has_changes:
            return False

        async def take(writes: Writes) -> bool:
            write, name = writes[tenant], grant.namespace if grant.org == tenant else grant.org
            # The grant may have ended since the bundle was packed, or a later bundle have come first.
            if not await _receives(store, grant.id, into):
                if ended := await write.get(Origin, row_id):
                    await receive(write, ended, Bundle(issued_at=0), {})
                return False
            origin = await write.ensure(
                Origin, row_id, name=name, into=into, consent_id=grant.id, owner=grant.org
            )
            current = bundle.issued_at >= origin.issued_at and into in grant.accepted
            return current and (await receive(write, origin, bundle, self._sources)).more

        committed = await store.writer.submit([tenant], take)
        self.written |= committed.revisions
        return committed.result


async def _receives(store: Store, grant_id: str, into: str) -> bool:
    grant = (await consents(store.index)).grant(grant_id)
    return grant is not None and grant.in_force(store.clock()) and into in grant.accepted


async def _remove_receivers(store: Store, grant_id: str, cleared: list[str]) -> None:
    async def forget(writes: Writes) -> None:
        write = writes[ROOT]
        if grant := await write.get(Grant, grant_id):
            again = grant.accepted if grant.in_force(write.now) else []
            grant.delivered = [into for into in grant.delivered if into not in cleared or into in again]

    await store.writer.submit([ROOT], forget)


async def deliver(store: Store, grant: Grant, receivers: Collection[str]) -> dict[str, int]:
    """Returns the revisions that it wrote."""
    delivery = await Delivery.of(store, grant)
    await delivery.deliver(receivers)
    return delivery.written


async def deliver_from(store: Store, orgs: Collection[str]) -> None:
    for grant in (await consents(store.index)).grants():
        if grant.org in orgs and grant.delivered:
            await deliver(store, grant, grant.delivered)


class GrantDelivery:
    """A worker's background delivery. It checks a grant when its owner has written, and delivers any change."""

    def __init__(self) -> None:
        self._seen: dict[str, object] = {}
        self._sent: dict[str, dict[str, str]] = {}
        self._next = 0.0

    async def deliver_changes(self, store: Store) -> bool:
        began = monotonic()
        if began < self._next:
            return False
        grants = [grant for grant in (await consents(store.index)).grants() if grant.delivered]
        orgs = list({grant.org for grant in grants})
        revisions = dict(await store.db.run("changes/poll", tenants=orgs)) if orgs else {}
        for grant in grants:
            live = grant.in_force(store.clock())
            state = revisions.get(grant.org), live, grant.accepted, grant.delivered
            if self._seen.get(grant.id) == state:
                continue
            # Mark it as seen first, so that a grant whose delivery fails blocks no other.
            self._seen[grant.id] = state
            try:
                await self._deliver(store, grant, live)
            except Unavailable:
                del self._seen[grant.id]
                raise
        # Pause in proportion to the time spent, so that delivery takes at most a fifth of the worker's time.
        self._next = monotonic() + max(_MIN_PAUSE_SECONDS, 4 * (monotonic() - began))
        return False

    async def _deliver(self, store: Store, grant: Grant, live: bool) -> None:
        delivery, sent = await Delivery.of(store, grant), self._sent.get(grant.id, {})
        current = dict.fromkeys(grant.accepted if live else (), delivery.stamp)
        await delivery.deliver([into for into in grant.delivered if sent.get(into, "") != current.get(into)])
        self._sent[grant.id] = current
