"""Who is calling, and the one permission check."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from enum import StrEnum
from functools import cache
from hmac import compare_digest
from typing import TypeVar

from blake3 import blake3

from wellworn.core.errors import Forbidden, Unauthenticated
from wellworn.core.namespace import ROOT, project_of, tenant_of, within
from wellworn.graph.access.store import Store
from wellworn.graph.cache.tenant import TenantCache
from wellworn.graph.nodes.rows import Resident
from wellworn.graph.pipeline.writer import Writes
from wellworn.graph.unit_of_work import Write

T = TypeVar("T")


class Role(StrEnum):
    READ = "READ"
    RECORD = "RECORD"
    JUDGE = "JUDGE"
    ADMIN = "ADMIN"
    GATEWAY = "GATEWAY"


class Key(Resident):
    """Its id is the hash of its secret, which is stored nowhere."""

    namespace: str
    roles: list[Role]
    actor: str | None = None
    created_at: float = 0.0
    expires_at: float | None = None
    revoked_at: float | None = None


ADMIN_KEY = Key(id="admin", tenant=ROOT, namespace=ROOT, roles=[Role.ADMIN])


def key_id(secret: str) -> str:
    return "key_" + blake3(secret.encode(errors="replace")).hexdigest(16)


_admin_id = cache(key_id)


class Caller:
    """One request's key, and the revisions that its client has seen or caused."""

    def __init__(self, store: Store, key: Key, seen: dict[str, int] | None = None) -> None:
        self.store = store
        self.key = key
        self.seen = seen or {}
        self.written: dict[str, int] = {}
        self.administers: str | None = None
        """The namespace for which the admin role was last needed."""
        self.audit_writer: Callable[[Write, object], None] | None = None
        """Adds the audit trail's entry to the next write, given that write's result."""

    def may(self, role: Role) -> bool:
        """An admin key has every role within its subtree."""
        return role in self.key.roles or Role.ADMIN in self.key.roles

    def require(self, role: Role, namespace: str | None = None) -> None:
        if not self.may(role):
            raise Forbidden(f"This key lacks the {role.lower()} role.")
        if namespace is not None and not self.sees(namespace):
            raise Forbidden(
                f"This key is limited to {self.key.namespace}, so it cannot reach {namespace or 'the root'}."
            )
        if role is Role.ADMIN:
            self.administers = (self.administers or self.key.namespace) if namespace is None else namespace

    def require_name(self, name: str, field: str) -> None:
        if self.key.actor not in (None, name):
            raise Forbidden(f"{field}: this key acts only as {self.key.actor}.", field=field)

    def sees(self, namespace: str) -> bool:
        """Whether content in this namespace may be shown."""
        return within(namespace, self.key.namespace)

    def meets(self, namespace: str) -> bool:
        """Whether the key's subtree holds this namespace, or lies within it."""
        return self.sees(namespace) or within(self.key.namespace, namespace)

    @property
    def project(self) -> str | None:
        """The project to which the key is limited, if to one."""
        return project_of(self.key.namespace) if "/" in self.key.namespace else None

    def sees_tenant(self, tenant: str) -> bool:
        """Whether this tenant's structure may be shown."""
        return self.key.namespace == ROOT or tenant == tenant_of(self.key.namespace)

    async def renew(self) -> None:
        """Check the key again, for a request that lasts."""
        if self.key is not ADMIN_KEY:
            self.key = _in_force(self.store, (await self.tenant_cache(ROOT)).resident(Key, self.key.id))

    async def tenant_cache(self, tenant: str) -> TenantCache:
        return await self.store.index.tenant_cache(tenant, self.seen.pop(tenant, 0))

    async def write(self, tenant: str, work: Callable[[Write], Awaitable[T]]) -> T:
        return await self.write_all([tenant], lambda writes: work(writes[tenant]))

    async def write_all(
        self,
        tenants: Iterable[str],
        work: Callable[[Writes], Awaitable[T]],
        reads: Sequence[str] = (),
        size: int = 1,
    ) -> T:
        audit_writer = self.audit_writer if self.administers is not None else None

        async def audited(writes: Writes) -> T:
            result = await work(writes)
            if audit_writer:
                audit_writer(writes[min(writes)], result)
            return result

        committed = await self.store.writer.submit(tenants, audited, reads, size)
        if audit_writer:
            self.audit_writer = None
        self.written |= committed.revisions
        return committed.result


async def authenticate(store: Store, secret: str | None, seen: dict[str, int] | None = None) -> Caller:
    if not secret:
        raise Unauthenticated("Send a key in the header `Authorization: Bearer KEY`.")
    presented, admin = key_id(secret), store.settings.admin_key
    if admin is not None and compare_digest(presented, _admin_id(admin.get_secret_value())):
        return Caller(store, ADMIN_KEY, seen)
    key = (await store.index.tenant_cache(ROOT)).resident(Key, presented)
    if key is None:
        # Another worker may have made it a moment ago.
        await store.index.poll()
        key = (await store.index.tenant_cache(ROOT)).resident(Key, presented)
    return Caller(store, _in_force(store, key), seen)


def remembered_caller(store: Store, secret: str | None) -> Caller | None:
    """By the keys that this worker last read, without asking Neo4j whether they have changed."""
    key = store.index.root.resident(Key, key_id(secret)) if secret else None
    return Caller(store, _in_force(store, key)) if key else None


def _in_force(store: Store, key: Key | None) -> Key:
    if key is None:
        raise Unauthenticated("This key is not known.")
    if key.revoked_at is not None:
        raise Unauthenticated("This key was revoked.")
    if key.expires_at is not None and key.expires_at <= store.clock():
        raise Unauthenticated("This key has expired.")
    return key
