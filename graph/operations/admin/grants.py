"""Making, accepting, listing and ending grants. Nothing reaches a namespace until one of its admins accepts."""

import secrets
from typing import Self

from pydantic import model_validator

from wellworn.core import limits
from wellworn.core.errors import BadInput, Conflict, NotFound, TooLarge
from wellworn.core.model import Model, Name
from wellworn.core.namespace import ROOT, Subtree, scope_of, subtree, tenant_of, within
from wellworn.core.sharing.bundle import ShareLevel
from wellworn.core.work import Moment
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.operations.admin.peers import peer_named
from wellworn.graph.operations.admin.revocation import revoke
from wellworn.graph.sharing.consents import EVERYONE, Grant, consents
from wellworn.graph.sharing.delivery import deliver
from wellworn.graph.unit_of_work import Write


class GrantRequest(Model):
    namespace: Subtree
    level: ShareLevel
    to: Subtree | None = None
    everyone: bool = False
    peer: Name | None = None
    expires_at: Moment | None = None

    @model_validator(mode="after")
    def _one_receiver(self) -> Self:
        if [self.to is not None, self.everyone, self.peer is not None].count(True) != 1:
            raise ValueError("name one receiver: `to` or `peer`")
        return self


def _require_scope(namespace: str, field: str) -> str:
    if subtree(namespace, field) == ROOT or namespace != scope_of(namespace):
        raise BadInput(f"{field}: must be an org, a project or an environment", field=field)
    return namespace


async def create_grant(caller: Caller, request: GrantRequest) -> Grant:
    """If the caller is also an admin of the receiver, the grant is accepted at once."""
    caller.require(Role.ADMIN, request.namespace)
    org, now = tenant_of(_require_scope(request.namespace, "namespace")), caller.store.clock()
    to = EVERYONE if request.everyone else None if request.to is None else _require_scope(request.to, "to")
    if to is None or tenant_of(to) != org:
        # Patterns belong to the whole org, so only an org admin may share them outside it.
        caller.require(Role.ADMIN, org)
    elif to == request.namespace:
        raise BadInput("to: is the namespace that gives", field="to")
    if request.everyone and request.level is ShareLevel.L0:
        raise BadInput("to: L0 shares content, so it must name its receiver", field="to")
    expires_at = request.expires_at.timestamp() if request.expires_at else None
    if expires_at is not None and expires_at <= now:
        raise BadInput("expiresAt: lies in the past", field="expiresAt")
    peer = await peer_named(caller, org, request.peer) if request.peer else None
    accepted = [request.to] if request.to and caller.sees(request.to) else []
    wanted = Grant(
        id=f"grant_{secrets.token_hex(12)}",
        tenant=ROOT,
        namespace=request.namespace,
        level=request.level,
        to=to,
        peer_id=peer.id if peer else None,
        peer=request.peer,
        created_at=now,
        expires_at=expires_at,
        accepted=accepted,
        delivered=accepted,
    )

    async def store(write: Write) -> Grant:
        consent_cache = await consents(caller.store.index)
        if sum(grant.org == org and grant.in_force(now) for grant in consent_cache.grants()) >= limits.GRANTS:
            raise TooLarge(f"An org has at most {limits.GRANTS} grants in force. Revoke some first.")
        if peer and not consent_cache.peer(peer.id):
            raise NotFound("peer: no such peer", field="peer")
        return write.put(wanted.copy())

    grant = await caller.write(ROOT, store)
    return await _deliver_now(caller, grant, grant.accepted)


def _offered_to(caller: Caller, grant: Grant) -> bool:
    return grant.to is not None and caller.meets(grant.audience)


async def list_grants(caller: Caller) -> list[Grant]:
    """The grants that the key's subtree gives, and those that it is offered."""
    caller.require(Role.ADMIN)
    grants = (await consents(caller.store.index, fresh=True)).grants()
    now = caller.store.clock()
    shown = [
        grant
        for grant in grants
        if caller.sees(grant.namespace)
        or (_offered_to(caller, grant) and (grant.in_force(now) or any(map(caller.meets, grant.accepted))))
    ]
    return sorted(shown, key=lambda grant: (grant.created_at, grant.id))


async def revoke_grant(caller: Caller, grant_id: str) -> Grant:
    grant = await revoke(caller, Grant, grant_id, "id: no such grant given from this key's subtree")
    return await _deliver_now(caller, grant, grant.delivered)


async def answer_grant(caller: Caller, grant_id: str, namespace: str | None, *, accept: bool) -> Grant:
    """Accept a grant for a namespace within its audience, or take that back."""
    caller.require(Role.ADMIN, None if namespace is None else subtree(namespace))
    found = (await consents(caller.store.index, fresh=True)).grant(grant_id)
    if found is None or not _offered_to(caller, found):
        raise NotFound("id: no such grant offered to this key's subtree", field="id")
    into = _require_scope(namespace or max(found.audience, caller.key.namespace, key=len), "namespace")
    caller.require(Role.ADMIN, into)
    if not within(into, found.audience) or (found.to == EVERYONE and tenant_of(into) == found.org):
        raise BadInput(f"namespace: the grant is not offered to {into}", field="namespace")

    async def answer(write: Write) -> Grant:
        grant = await write.get(Grant, grant_id)
        assert grant is not None
        if not accept:
            grant.accepted, write.revokes = (
                [other for other in grant.accepted if not within(other, into)],
                True,
            )
            if covering := [other for other in grant.accepted if within(into, other)]:
                raise Conflict(f"The grant was accepted for all of {covering[0]}. Decline it there.")
        elif grant.in_force(write.now):
            grant.accepted, grant.delivered = (
                sorted({*grant.accepted, into}),
                sorted({*grant.delivered, into}),
            )
        else:
            raise Conflict("id: this grant was revoked, or has expired", field="id")
        return grant

    grant = await caller.write(ROOT, answer)
    return await _deliver_now(caller, grant, [other for other in grant.delivered if within(other, into)])


async def _deliver_now(caller: Caller, grant: Grant, receivers: list[str]) -> Grant:
    if receivers:
        written = await deliver(caller.store, grant, receivers)
        caller.written |= {tenant: number for tenant, number in written.items() if caller.sees_tenant(tenant)}
    return grant
