"""Sign-in tickets, which carry a key to a browser: each works once, briefly, so it may stand in a link.

The key is stored encrypted with the ticket, and the ticket itself is never stored.
"""

import secrets

from blake3 import blake3

from wellworn.core.errors import Unauthenticated
from wellworn.graph.access.caller import Role, authenticate, key_id
from wellworn.graph.access.store import Store

TICKET_SECONDS = 120


def _xor_with_pad(data: bytes, ticket: str) -> bytes:
    """Encrypt or decrypt with a one-time pad that is derived from the ticket."""
    pad = blake3(ticket.encode(), derive_key_context="wellworn sign-in ticket").digest(len(data))
    return bytes(a ^ b for a, b in zip(data, pad, strict=True))


async def issue(store: Store, secret: str) -> str:
    (await authenticate(store, secret)).require(Role.READ)
    ticket, now = secrets.token_urlsafe(24), store.clock()
    fields = {"id": f"ticket:{key_id(ticket)}", "sealed": _xor_with_pad(secret.encode(), ticket)}
    await store.db.transact(lambda tx: tx.run("tickets/issue", **fields, now=now, until=now + TICKET_SECONDS))
    return ticket


async def redeem(store: Store, ticket: str) -> str:
    sealed = await store.db.run("tickets/redeem", id=f"ticket:{key_id(ticket)}", now=store.clock())
    if sealed is None:
        raise Unauthenticated("This link was used already, or has expired. Run `wellworn ui` for a new one.")
    return _xor_with_pad(sealed, ticket).decode()
