"""Pairing an org with an org of another instance, and carrying bundles between them by hand."""

import asyncio
from typing import Annotated

from pydantic import AfterValidator, Field, HttpUrl

from wellworn.core import limits
from wellworn.core.errors import BadInput, Conflict, Forbidden, NotFound, TooLarge
from wellworn.core.model import Model
from wellworn.core.namespace import ROOT, Subtree, subtree, tenant_of
from wellworn.core.sharing.bundle import Bundle
from wellworn.core.sharing.signing import Envelope, Identity, PublicKey
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.nodes.shared import Origin, origin_id
from wellworn.graph.sharing import federation
from wellworn.graph.sharing.consents import Peer, consents, peer_id
from wellworn.graph.sharing.pulling import pull
from wellworn.graph.sharing.receiving import Receipt
from wellworn.graph.unit_of_work import Write

PULL_SECONDS = 300


def _require_bare_url(url: HttpUrl) -> HttpUrl:
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("must be the server's address alone, as in https://wellworn.example.com")
    return url


class Pairing(Model):
    namespace: Subtree
    peer: str = Field(pattern=r"^\w[\w.@-]{0,99}$")
    public_key: PublicKey
    url: Annotated[HttpUrl, AfterValidator(_require_bare_url)] | None = None
    every_seconds: int = Field(default=PULL_SECONDS, ge=0, le=86_400)


def identity(caller: Caller, org: str) -> Identity:
    caller.require(Role.ADMIN, subtree(org))
    if org == ROOT or org != tenant_of(org):
        raise BadInput("namespace: must be an org, as in acme", field="namespace")
    return Identity(caller.store.secret, org)


async def peer_named(caller: Caller, org: str, name: str) -> Peer:
    identity(caller, org)
    for peer in (await consents(caller.store.index, fresh=True)).peers():
        if (peer.namespace, peer.name, peer.revoked_at) == (org, name, None):
            return peer
    raise NotFound("peer: no such peer", field="peer")


async def pair(caller: Caller, pairing: Pairing) -> Peer:
    """Pairing again under the same name and key changes the address and the schedule."""
    org, own_key = pairing.namespace, identity(caller, pairing.namespace).public_key
    if pairing.url and caller.key.namespace != ROOT:
        raise Forbidden("url: only an admin of the whole instance names a peer's address", field="url")
    if pairing.public_key == own_key:
        raise BadInput("publicKey: is this org's own. Give the other side's.", field="publicKey")
    row_id = peer_id(own_key, pairing.public_key)

    async def store(write: Write) -> Peer:
        consent_cache = await consents(caller.store.index)
        known = {
            row.id: row for row in (*consent_cache.peers(), *write.rows.values()) if isinstance(row, Peer)
        }
        own = [peer for peer in known.values() if peer.namespace == org and peer.revoked_at is None]
        if clash := next((peer for peer in own if (peer.name == pairing.peer) != (peer.id == row_id)), None):
            raise Conflict(
                f"peer: {clash.name} has this name or this key already. Remove it first.", field="peer"
            )
        if len(own) >= limits.PEERS and not consent_cache.peer(row_id):
            raise TooLarge(f"An org has at most {limits.PEERS} peers.")
        before = consent_cache.peer(row_id)
        if before and before.url and caller.key.namespace != ROOT:
            raise Forbidden(
                "peer: has an address, so only an admin of the whole instance changes it", field="peer"
            )
        return write.put(
            Peer(
                id=row_id,
                tenant=ROOT,
                namespace=org,
                name=pairing.peer,
                public_key=pairing.public_key,
                url=str(pairing.url).rstrip("/") if pairing.url else None,
                every_seconds=pairing.every_seconds,
                created_at=write.now,
            )
        )

    return await caller.write(ROOT, store)


async def unpair(caller: Caller, org: str, name: str) -> Peer:
    """The grants to the peer end, and all that came from it is withdrawn."""
    found = await peer_named(caller, org, name)

    async def end(write: Write) -> Peer:
        grants = [
            grant for grant in (await consents(caller.store.index)).grants() if grant.peer_id == found.id
        ]
        for grant in map(write.adopt, grants):
            grant.revoked_at = grant.revoked_at or write.now
        peer = await write.get(Peer, found.id) or found
        peer.revoked_at, write.revokes = write.now, True
        return peer

    peer = await caller.write(ROOT, end)
    await federation.remove_copies(caller.store, peer)
    return peer


async def list_peers(caller: Caller) -> list[Peer]:
    caller.require(Role.ADMIN)
    peers = (await consents(caller.store.index, fresh=True)).peers()
    own = [peer for peer in peers if peer.revoked_at is None and caller.sees(peer.namespace)]
    return sorted(own, key=lambda peer: (peer.namespace, peer.name))


async def standing(caller: Caller, peer: Peer) -> Origin | None:
    return (await caller.tenant_cache(peer.org)).resident(Origin, origin_id(peer.id, peer.org))


async def pull_now(caller: Caller, org: str, name: str) -> Receipt:
    peer = await peer_named(caller, org, name)
    if peer.url is None:
        raise BadInput(
            "peer: has no address. Carry its bundle as a file, or pair again with one.", field="peer"
        )
    return await pull(caller.store, peer)


async def export_bundle(caller: Caller, org: str, name: str, valid_days: int) -> str:
    peer = await peer_named(caller, org, name)
    if not 1 <= valid_days <= federation.MOST_DAYS:
        raise BadInput(f"validDays: must be from 1 to {federation.MOST_DAYS}", field="validDays")
    return await federation.bundle_for(caller.store, peer, (), valid_days)


async def import_bundle(caller: Caller, org: str, text: str) -> Receipt:
    own_key = identity(caller, org).public_key
    envelope = Envelope.read(text, "bundle", limits.BUNDLE_BYTES)
    if envelope.audience != own_key:
        raise BadInput(f"bundle: is addressed to another than {org}", field="bundle")
    peer = (await consents(caller.store.index, fresh=True)).peer(peer_id(own_key, envelope.issuer))
    if peer is None:
        raise BadInput(f"bundle: comes from a key that {org} is not paired with", field="bundle")
    bundle = await asyncio.to_thread(envelope.open, Bundle, "bundle")
    return await caller.write(org, lambda write: federation.import_bundle(caller.store, write, peer, bundle))
