"""Grants and peers."""

from datetime import datetime

import strawberry
from strawberry import ID

from wellworn.api.graphql.context import Info
from wellworn.api.graphql.fields import resolver
from wellworn.api.graphql.types.sharing import Grant, Peer, Receipt
from wellworn.core.sharing.bundle import ShareLevel
from wellworn.graph.operations.admin import grants, peers
from wellworn.graph.sharing import federation
from wellworn.graph.sharing.consents import EVERYONE


@strawberry.type
class SharingQuery:
    @resolver(name="grants", description="Those that the key's subtree gives, and those that it is offered.")
    async def list_grants(self, info: Info) -> list[Grant]:
        return [Grant(row=row) for row in await grants.list_grants(info.context.caller)]

    @resolver(name="peers")
    async def list_peers(self, info: Info) -> list[Peer]:
        return [Peer(row=row) for row in await peers.list_peers(info.context.caller)]

    @resolver(description="The public key with which another instance pairs with this org.")
    def identity(self, info: Info, namespace: str) -> str:
        return peers.identity(info.context.caller, namespace).public_key


@strawberry.type
class SharingMutation:
    @resolver(description="Shares a namespace with another (`*` offers it to every org), or with a peer.")
    async def create_grant(
        self,
        info: Info,
        namespace: str,
        level: ShareLevel,
        to: str | None = None,
        peer: str | None = None,
        expires_at: datetime | None = None,
    ) -> Grant:
        receiver = {"everyone": True} if to == EVERYONE else {"to": to}
        request = {"namespace": namespace, "level": level, "peer": peer, "expiresAt": expires_at, **receiver}
        return Grant(row=await grants.create_grant(info.context.caller, grants.GrantRequest.parse(request)))

    @strawberry.mutation
    async def revoke_grant(self, info: Info, id: ID) -> Grant:
        return Grant(row=await grants.revoke_grant(info.context.caller, id))

    @resolver(description="Agrees to receive. By default for all that the grant names and the key covers.")
    async def accept_grant(self, info: Info, id: ID, namespace: str | None = None) -> Grant:
        return Grant(row=await grants.answer_grant(info.context.caller, id, namespace, accept=True))

    @resolver(description="Takes back `acceptGrant`, and withdraws what arrived.")
    async def decline_grant(self, info: Info, id: ID, namespace: str | None = None) -> Grant:
        return Grant(row=await grants.answer_grant(info.context.caller, id, namespace, accept=False))

    @resolver(
        description="Pairs an org with a peer, under a name of your choice. Only an instance admin gives `url`. "
        "With `everySeconds: 0` it is pulled only by `pullPeer`."
    )
    async def add_peer(
        self,
        info: Info,
        namespace: str,
        peer: str,
        public_key: str,
        url: str | None = None,
        every_seconds: int = peers.PULL_SECONDS,
    ) -> Peer:
        pairing = peers.Pairing.parse(
            {
                "namespace": namespace,
                "peer": peer,
                "publicKey": public_key,
                "url": url,
                "everySeconds": every_seconds,
            }
        )
        return Peer(row=await peers.pair(info.context.caller, pairing))

    @resolver(description="Ends a pairing and its grants, and withdraws all that came through it.")
    async def remove_peer(self, info: Info, namespace: str, peer: str) -> Peer:
        return Peer(row=await peers.unpair(info.context.caller, namespace, peer))

    @resolver(graphql_type=Receipt)
    async def pull_peer(self, info: Info, namespace: str, peer: str) -> object:
        return await peers.pull_now(info.context.caller, namespace, peer)

    @resolver(description="All that the peer may have, signed, to be carried as a file.")
    async def export_bundle(
        self, info: Info, namespace: str, peer: str, valid_days: int = federation.LEASE_DAYS
    ) -> str:
        return await peers.export_bundle(info.context.caller, namespace, peer, valid_days)

    @resolver(graphql_type=Receipt)
    async def import_bundle(self, info: Info, namespace: str, bundle: str) -> object:
        return await peers.import_bundle(info.context.caller, namespace, bundle)
