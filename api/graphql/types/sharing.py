"""Grants, peers, and where a shared pattern came from."""

from datetime import datetime

import strawberry
from strawberry import ID, Private

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import of, resolver
from wellworn.api.graphql.scalars import moment_if
from wellworn.core.sharing.bundle import ShareLevel
from wellworn.graph.nodes import patterns as stored_patterns
from wellworn.graph.nodes import shared
from wellworn.graph.operations.admin import peers
from wellworn.graph.sharing import consents

strawberry.enum(ShareLevel)


@strawberry.type
class Grant:
    row: Private[consents.Grant]

    id: ID = of("row.id")
    level: ShareLevel = of("row.level")
    to: str | None = of("row.to", "The namespace to which it is offered; `*` for every org.")
    peer: str | None = of("row.peer")

    @resolver(description="The giver. Another org is told only the org.")
    def namespace(self, info: Info) -> str:
        return self.row.namespace if info.context.caller.sees_tenant(self.row.org) else self.row.org

    @strawberry.field
    def expires_at(self) -> datetime | None:
        return moment_if(self.row.expires_at)

    @strawberry.field
    def revoked(self) -> bool:
        return self.row.revoked_at is not None

    @resolver(description="Whether it is neither revoked nor expired.")
    def in_force(self, info: Info) -> bool:
        return self.row.in_force(info.context.caller.store.clock())

    @resolver(description="Who accepted it: of the namespace that it names, and those that the key meets.")
    def accepted_by(self, info: Info) -> list[str]:
        return [into for into in self.row.accepted if into == self.row.to or info.context.caller.meets(into)]


@strawberry.type(description="What has come from a peer.")
class Received:
    row: Private[shared.Origin]

    patterns: int = of("row.patterns")
    templates: int = of("row.templates")
    problem: str | None = of("row.problem", "Why the last pull failed, if it did.")

    @strawberry.field
    def checked_at(self) -> datetime | None:
        return moment_if(self.row.checked_at)

    @resolver(description="When all of it is withdrawn, unless a newer bundle comes.")
    def valid_until(self) -> datetime | None:
        return moment_if(self.row.valid_until)


@strawberry.type(description="An org's pairing with an org of another instance.")
class Peer:
    row: Private[consents.Peer]

    namespace: str = of("row.namespace")
    name: str = of("row.name")
    public_key: str = of("row.public_key")
    url: str | None = of("row.url")
    every_seconds: int = of("row.every_seconds")

    @strawberry.field
    async def received(self, info: Info) -> Received | None:
        origin = await peers.standing(info.context.caller, self.row)
        return Received(row=origin) if origin else None


@strawberry.type(description="What a bundle changed.")
class Receipt:
    patterns: int
    templates: int
    withdrawn: int
    recalled: int
    more: bool = strawberry.field(description="Whether the peer left entries out for size.")


@strawberry.type(description="Where a shared pattern came from.")
class Origin:
    id: ID
    name: str = strawberry.field(description="The giving org or project, or the peer's name here.")
    peer: bool
    level: ShareLevel
    withdrawn: str | None = strawberry.field(description="Why it is no longer shared, if it is not.")


async def origin_of(info: Info, copy: stored_patterns.PatternTemplate) -> Origin | None:
    if copy.terms is None:
        return None
    row = (await info.context.caller.tenant_cache(copy.tenant)).resident(shared.Origin, copy.origin_id)
    level = ShareLevel(copy.terms.level)
    if row is None:
        return None
    return Origin(id=ID(row.id), name=row.name, peer=not row.owner, level=level, withdrawn=copy.withdrawn)
