"""Policy, keys and the audit trail."""

from datetime import datetime
from functools import partial

import strawberry
from strawberry import ID, Private

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import of, resolver
from wellworn.api.graphql.scalars import JSON, moment, moment_if
from wellworn.api.graphql.types.paging import Connection, paged
from wellworn.core import policy
from wellworn.graph.access import caller
from wellworn.graph.operations.admin import audit, keys, policies


@strawberry.type
class Policy:
    namespace: str
    own: JSON = strawberry.field(description="The fields that this namespace sets.")
    effective: JSON = strawberry.field(description="Every field, as it holds here.")


def _policy(namespace: str, own: policy.Settings, effective: policy.Policy) -> Policy:
    return Policy(namespace=namespace, own=own, effective=effective.model_dump(mode="json", by_alias=True))


@strawberry.type
class Key:
    row: Private[caller.Key]

    id: ID = of("row.id")
    namespace: str = of("row.namespace")
    roles: list[caller.Role] = of("row.roles")
    actor: str | None = of("row.actor")

    @strawberry.field
    def expires_at(self) -> datetime | None:
        return moment_if(self.row.expires_at)

    @strawberry.field
    def revoked(self) -> bool:
        return self.row.revoked_at is not None


@strawberry.type
class NewKey:
    id: ID
    secret: str = strawberry.field(description="Shown this once.")


@strawberry.type(description="One admin action.")
class AuditEntry:
    row: Private[audit.AuditEntry]

    action: str = of("row.name", "The name of the mutation.")
    namespace: str = of("row.namespace")
    key_id: ID = of("row.key_id")
    subject: ID | None = of("row.subject", "What it made or changed.")
    arguments: JSON = of("row.arguments", "Those that name things. Free text is left out.")

    @strawberry.field
    def at(self) -> datetime:
        return moment(self.row.at)


@strawberry.type
class AdministrationQuery:
    @resolver(
        name="audit", description="Admin actions, newest first. With no namespace, all that the key covers."
    )
    async def trail(
        self, info: Info, namespace: str | None = None, first: int = 50, after: str | None = None
    ) -> Connection[AuditEntry]:
        fetch = partial(audit.trail, info.context.caller, namespace)
        return await paged(
            fetch, first, after, position=lambda row: row.seq, node=lambda row: AuditEntry(row=row)
        )

    @resolver(description="The empty namespace is the instance's root.")
    async def policy(self, info: Info, namespace: str) -> Policy:
        return _policy(namespace, *await policies.read_policy(info.context.caller, namespace))

    @resolver(description="The key that this request carries.")
    def whoami(self, info: Info) -> Key:
        return Key(row=info.context.caller.key)

    @resolver(name="keys")
    async def list_keys(self, info: Info) -> list[Key]:
        return [Key(row=key) for key in await keys.list_keys(info.context.caller)]


@strawberry.type
class AdministrationMutation:
    @resolver(
        description="A preset (`solo` or `default`) replaces what the namespace sets. "
        "`policy` is laid over that; a null unsets its field."
    )
    async def set_policy(
        self, info: Info, namespace: str, policy: JSON | None = None, preset: str | None = None
    ) -> Policy:
        return _policy(namespace, *await policies.set_policy(info.context.caller, namespace, policy, preset))

    @strawberry.mutation
    async def create_key(
        self,
        info: Info,
        namespace: str,
        roles: list[caller.Role],
        actor: str | None = None,
        expires_at: datetime | None = None,
    ) -> NewKey:
        request = keys.KeyRequest.parse(
            {"namespace": namespace, "roles": roles, "actor": actor, "expiresAt": expires_at}
        )
        key, secret = await keys.create_key(info.context.caller, request)
        return NewKey(id=ID(key.id), secret=secret)

    @strawberry.mutation
    async def revoke_key(self, info: Info, id: ID) -> Key:
        return Key(row=await keys.revoke_key(info.context.caller, id))
