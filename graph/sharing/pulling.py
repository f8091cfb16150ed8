"""Asking a peer for its bundle over HTTP, by command or on its schedule."""

import asyncio
from contextlib import suppress

from wellworn.core import limits
from wellworn.core.errors import BadInput, TooLarge, Unavailable, WellwornError
from wellworn.core.sharing.bundle import Bundle, Request
from wellworn.core.sharing.signing import Envelope, Identity
from wellworn.graph.access.store import Store
from wellworn.graph.nodes.shared import Origin, origin_id
from wellworn.graph.pipeline.writer import Writes
from wellworn.graph.sharing import federation
from wellworn.graph.sharing.consents import Peer, consents
from wellworn.graph.sharing.receiving import Receipt, received_versions

PATH = "/federation"
_MOST_ROUNDS = 20
_REFUSALS = {
    401: "has not paired with this org's key",
    409: "has a clock that differs from this one by more than five minutes",
}


async def pull(store: Store, peer: Peer) -> Receipt:
    """A failure is also noted on the peer, for `peers` to show."""
    total = Receipt(more=True)
    try:
        for _ in range(_MOST_ROUNDS):
            if total.more:
                total = total.then(await _pull_once(store, peer))
    except WellwornError as error:
        await _record_failure(store, peer, str(error))
        raise
    return total


async def _pull_once(store: Store, peer: Peer) -> Receipt:
    own = Identity(store.secret, peer.org)
    have = await received_versions(store.db, origin_id(peer.id, peer.org))
    request = Request(issued_at=store.clock(), have=list(have.values()))
    answer = await _post(peer, own.seal(request, peer.public_key))
    envelope = Envelope.read(answer, "bundle", limits.BUNDLE_BYTES)
    if (envelope.issuer, envelope.audience) != (peer.public_key, own.public_key):
        raise BadInput(f"bundle: is not from {peer.name} to {peer.org}", field="bundle")
    bundle = await asyncio.to_thread(envelope.open, Bundle, "bundle")
    taken = await store.writer.submit(
        [peer.org], lambda writes: federation.import_bundle(store, writes[peer.org], peer, bundle)
    )
    return taken.result


async def _post(peer: Peer, request: str) -> str:
    """Errors never quote the response, because the address might belong to some other, private service."""
    import aiohttp  # Only a server with peers needs it, and it would lengthen every start.

    try:
        async with (
            aiohttp.ClientSession(
                timeout=aiohttp.ClientTimeout(total=60, connect=5), auto_decompress=False
            ) as session,
            session.post(
                f"{peer.url}{PATH}",
                data=request,
                allow_redirects=False,
                headers={"accept-encoding": "identity"},
            ) as response,
        ):
            if response.status != 200:
                redirect = " Redirects are not followed." if 300 <= response.status < 400 else ""
                cause = _REFUSALS.get(response.status, f"answered with status {response.status}")
                raise Unavailable(f"Peer {peer.name} {cause}.{redirect}")
            body = bytearray()
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > limits.BUNDLE_BYTES:
                    raise TooLarge(
                        f"bundle: is larger than {limits.BUNDLE_BYTES // 2**20} MB", field="bundle"
                    )
            return body.decode(errors="replace")
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Unavailable(f"Peer {peer.name} cannot be reached ({type(error).__name__}).") from None


async def _record_failure(store: Store, peer: Peer, problem: str) -> None:
    async def note(writes: Writes) -> None:
        origin = await federation.origin_of(writes[peer.org], peer)
        origin.checked_at, origin.problem = writes[peer.org].now, problem

    await store.writer.submit([peer.org], note)


async def pull_due_peers(store: Store) -> bool:
    await asyncio.gather(*(_pull_or_clean_up(store, peer) for peer in (await consents(store.index)).peers()))
    return False


async def _pull_or_clean_up(store: Store, peer: Peer) -> None:
    row_id, now = origin_id(peer.id, peer.org), store.clock()
    origin = (await store.index.tenant_cache(peer.org)).resident(Origin, row_id)
    if peer.revoked_at is not None or (origin and origin.lapsed(now)):
        await federation.remove_copies(store, peer)
    elif peer.url and peer.every_seconds and await _claim_pull(store, peer, origin):
        with suppress(WellwornError):
            await pull(store, peer)


async def _claim_pull(store: Store, peer: Peer, seen: Origin | None) -> bool:
    """Whether a pull is due, and this worker is the one to make it."""

    def due(origin: Origin | None) -> bool:
        return max(peer.created_at, (origin and origin.checked_at) or 0) + peer.every_seconds <= store.clock()

    async def claim(writes: Writes) -> bool:
        origin = await federation.origin_of(writes[peer.org], peer)
        if mine := due(origin):
            origin.checked_at = store.clock()
        return mine

    return due(seen) and (await store.writer.submit([peer.org], claim)).result
