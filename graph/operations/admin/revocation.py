"""Revoking a key or a grant. Once the call returns, no worker accepts it."""

from typing import TypeVar

from wellworn.core.errors import NotFound
from wellworn.core.namespace import ROOT
from wellworn.graph.access.caller import Caller, Key, Role
from wellworn.graph.sharing.consents import Grant
from wellworn.graph.unit_of_work import Write

R = TypeVar("R", Key, Grant)


async def revoke(caller: Caller, kind: type[R], row_id: str, missing: str) -> R:
    """`missing` is the message for one that does not exist, or lies outside the caller's subtree."""
    caller.require(Role.ADMIN)

    async def end(write: Write) -> R:
        row = await write.get(kind, row_id)
        if row is None or not caller.sees(row.namespace):
            raise NotFound(missing, field="id")
        caller.require(Role.ADMIN, row.namespace)
        row.revoked_at, write.revokes = row.revoked_at or write.now, True
        return row

    return await caller.write(ROOT, end)
