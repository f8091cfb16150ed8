"""The key with which an agent's calls are made. It is never an admin's."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf
from threading import Lock

from wellworn import Client
from wellworn.core.errors import BadInput, WellwornError

LIFE_SECONDS = 24 * 3600
_RENEW_EARLY_SECONDS = 3600

_CREATE = """mutation($namespace: String!, $actor: String!, $expiresAt: DateTime!) {
    createKey(namespace: $namespace, roles: [READ, RECORD], actor: $actor, expiresAt: $expiresAt) { id secret } }"""


@dataclass(frozen=True)
class Access:
    client: Client
    namespace: str | None
    """For work that names none."""
    actor: str
    renew_at: float = inf


class AgentKey:
    """An admin key is used only to make a key that may read and record, in one project, under one name.

    Any other key was made for the purpose, and is used as it is.
    """

    def __init__(
        self, given: Client, namespace: str | None, actor: str | None, clock: Callable[[], float] = time.time
    ) -> None:
        self._given, self._namespace, self._actor, self._clock = given, namespace, actor, clock
        self._access: Access | None = None
        self._made_id: str | None = None
        self._lock = Lock()

    def access(self) -> Access:
        """Asks the server on first use, so that the agent may start before the server does."""
        with self._lock:
            if self._access is None or self._clock() >= self._access.renew_at:
                self._access = self._obtain()
            return self._access

    def _obtain(self) -> Access:
        key = self._given.query("{ whoami { namespace roles actor expiresAt } }")["whoami"]
        namespace = self._namespace or (key["namespace"] if "/" in key["namespace"] else None)
        actor = self._actor or key["actor"] or "agent"
        if "ADMIN" not in key["roles"]:
            return Access(self._given, namespace, actor)
        if namespace is None:
            raise BadInput(
                "The agent has no project. Its user must start `wellworn mcp` with --namespace org/project."
            )
        end = self._clock() + LIFE_SECONDS
        expires_at = datetime.fromtimestamp(end, UTC)
        if key["expiresAt"]:
            expires_at = min(expires_at, datetime.fromisoformat(key["expiresAt"]))
        wanted = {"namespace": namespace, "actor": actor, "expiresAt": expires_at.isoformat()}
        made = self._given.query(_CREATE, **wanted)["createKey"]
        self._made_id = made["id"]
        return Access(Client(self._given.url, made["secret"]), namespace, actor, end - _RENEW_EARLY_SECONDS)

    def close(self) -> None:
        """A key that cannot be revoked now expires by itself."""
        if self._made_id:
            with suppress(WellwornError):
                self._given.query("mutation($id: ID!) { revokeKey(id: $id) { id } }", id=self._made_id)
