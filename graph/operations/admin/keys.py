"""Making, listing and revoking keys."""

import secrets

from pydantic import Field

from wellworn.core.errors import BadInput, Forbidden
from wellworn.core.model import Model, Name
from wellworn.core.namespace import ROOT, Subtree
from wellworn.core.work import Moment
from wellworn.graph.access.caller import Caller, Key, Role, key_id
from wellworn.graph.operations.admin.revocation import revoke
from wellworn.graph.unit_of_work import Write


class KeyRequest(Model):
    namespace: Subtree
    roles: list[Role] = Field(min_length=1)
    actor: Name | None = None
    expires_at: Moment | None = None


async def create_key(caller: Caller, request: KeyRequest) -> tuple[Key, str]:
    """Return the key and its secret, which is shown only once. Its reach and expiry cannot exceed the caller's."""
    caller.require(Role.ADMIN, request.namespace)
    now, creator = caller.store.clock(), caller.key
    expires_at = request.expires_at.timestamp() if request.expires_at else creator.expires_at
    if expires_at is not None and expires_at <= now:
        raise BadInput("expiresAt: lies in the past", field="expiresAt")
    if expires_at is not None and creator.expires_at is not None and expires_at > creator.expires_at:
        raise Forbidden("expiresAt: is later than this key's own expiry", field="expiresAt")
    if request.actor is not None:
        caller.require_name(request.actor, "actor")
    secret = "ww_" + secrets.token_urlsafe(32)

    async def store(write: Write) -> Key:
        key = Key(
            id=key_id(secret),
            tenant=ROOT,
            namespace=request.namespace,
            roles=sorted(set(request.roles)),
            actor=request.actor or creator.actor,
            created_at=now,
            expires_at=expires_at,
        )
        return write.put(key)

    return await caller.write(ROOT, store), secret


async def list_keys(caller: Caller) -> list[Key]:
    caller.require(Role.ADMIN)
    rows = (await caller.tenant_cache(ROOT)).residents.rows.values()
    own = [row for row in rows if isinstance(row, Key) and caller.sees(row.namespace)]
    return sorted(own, key=lambda key: (key.created_at, key.id))


async def revoke_key(caller: Caller, revoked_id: str) -> Key:
    return await revoke(caller, Key, revoked_id, "id: no such key")
