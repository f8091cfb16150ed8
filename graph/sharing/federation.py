"""Federation with a peer (an org on another instance): signing bundles for it, and importing its bundles.

A bundle states all that is shared now, so what it omits is withdrawn. Its ids are keyed digests,
different for each receiver. It is refused whole with BAD_INPUT if it is changed, malformed, dated in the
future, misaddressed or from an unpaired key; with CONFLICT if it is expired or no newer than the last;
and with TOO_LARGE past 16 MB or 1,000,000 values. Where several grants cover a pattern, the widest level
holds.
"""

from collections.abc import Collection

from wellworn.core import limits
from wellworn.core.errors import BadInput, Conflict, Unauthenticated
from wellworn.core.evidence.trust import DAY
from wellworn.core.namespace import ROOT
from wellworn.core.sharing.bundle import Bundle, Request, ShareLevel
from wellworn.core.sharing.signing import Envelope, Identity
from wellworn.graph.access.store import Store
from wellworn.graph.nodes.shared import Origin, origin_id
from wellworn.graph.pipeline.writer import Writes
from wellworn.graph.sharing.consents import Grant, Peer, consents, peer_id
from wellworn.graph.sharing.listings import listings_of
from wellworn.graph.sharing.packing import Packer
from wellworn.graph.sharing.receiving import Receipt, receive
from wellworn.graph.unit_of_work import Write

LEASE_DAYS = 7
"""How long copies stay valid without a newer bundle. They expire because an offline peer misses withdrawals."""
MOST_DAYS = 365
_SKEW_SECONDS = 300


async def answer_pull(store: Store, text: str) -> str:
    """The bundle for a peer's signed request."""
    envelope = Envelope.read(text, "request", limits.PULL_BYTES)
    peer = (await consents(store.index)).peer(peer_id(envelope.audience, envelope.issuer))
    if peer is None:
        peer = (await consents(store.index, fresh=True)).peer(peer_id(envelope.audience, envelope.issuer))
    # The signature is checked first, so that only a key's owner learns whether it is paired.
    request = envelope.open(Request, "request")
    if peer is None:
        raise Unauthenticated("These two keys are not paired here.")
    if abs(request.issued_at - store.clock()) > _SKEW_SECONDS:
        raise Conflict("request: is stale, or the two clocks differ by more than five minutes")
    return await bundle_for(store, peer, set(request.have), LEASE_DAYS)


async def bundle_for(store: Store, peer: Peer, have: Collection[str], valid_days: int) -> str:
    # Take the time before reading, so that a bundle with a later date never holds older data.
    now = store.clock()
    given = (await consents(store.index, fresh=True)).grants()
    grants = [grant for grant in given if grant.peer_id == peer.id and grant.in_force(now)]
    pairing = Grant(id=peer.id, tenant=ROOT, namespace=peer.org, level=ShareLevel.L3)
    found = await listings_of(store, peer.org, [*grants, pairing])
    packer = Packer(store, await store.index.tenant_cache(peer.org), found, peer.public_key)
    bundle = await packer.bundle(have, now, now + valid_days * DAY)
    return Identity(store.secret, peer.org).seal(bundle, peer.public_key)


async def origin_of(write: Write, peer: Peer) -> Origin:
    fields = {"name": peer.name, "into": peer.org, "consent_id": peer.id}
    return await write.ensure(Origin, origin_id(peer.id, peer.org), **fields)


async def import_bundle(store: Store, write: Write, peer: Peer, bundle: Bundle) -> Receipt:
    """Import a bundle. The caller must have checked that the peer signed it and addressed it to this org."""
    origin, until = await origin_of(write, peer), bundle.valid_until
    if not (await consents(store.index)).peer(peer.id):
        raise Conflict("The pairing has ended.")
    if (
        until is None
        or bundle.issued_at > write.now + _SKEW_SECONDS
        or until > write.now + (MOST_DAYS + 1) * DAY
    ):
        raise BadInput("bundle: is dated in the future; check both clocks", field="bundle")
    if until <= write.now:
        raise Conflict("bundle: is stale: it has expired. Ask for a new one.", field="bundle")
    if bundle.issued_at <= origin.issued_at:
        raise Conflict("bundle: is stale: this one, or a later, was taken in already", field="bundle")
    origin.name, origin.checked_at, origin.problem = peer.name, write.now, None
    return await receive(write, origin, bundle, {})


async def remove_copies(store: Store, peer: Peer) -> None:
    """Withdraw all that came from a peer, if the pairing has ended or the last bundle has expired."""

    async def clear(writes: Writes) -> None:
        write = writes[peer.org]
        origin = await write.get(Origin, origin_id(peer.id, peer.org))
        if origin and (origin.lapsed(write.now) or not (await consents(store.index)).peer(peer.id)):
            await receive(write, origin, Bundle(issued_at=0), {})

    async def forget(writes: Writes) -> None:
        if (row := await writes[ROOT].get(Peer, peer.id)) and row.revoked_at is not None:
            writes[ROOT].delete(row)

    await store.writer.submit([peer.org], clear)
    if peer.revoked_at is not None:
        await store.writer.submit([ROOT], forget)
