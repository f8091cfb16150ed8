"""What happens before a gateway call goes upstream: its key is checked, and its work is matched."""

import logging
from dataclasses import dataclass
from enum import StrEnum

from wellworn.core.errors import Unavailable
from wellworn.core.namespace import ROOT, scope_of, subtree, tenant_of
from wellworn.core.work import Outcome, Work
from wellworn.graph.access import caller as access
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.access.store import Store
from wellworn.graph.operations.gateway.deadline import Deadline
from wellworn.graph.operations.match import match

log = logging.getLogger(__name__)

_DEFAULT_ORG, _DEFAULT_PROJECT = "default", "gateway"


class Result(StrEnum):
    """A replay, or why a call went upstream."""

    REPLAY = "replay"
    NO_BUDGET = "no-budget"
    NO_MATCH = "no-match"
    AUDIT = "audit"
    NO_CACHE = "no-cache"
    UNSUPPORTED = "unsupported"
    TOO_LARGE = "too-large"
    UNAVAILABLE = "unavailable"


@dataclass(frozen=True)
class Match:
    result: Result
    decision_id: str | None = None
    replay: Outcome | None = None


def namespace_for(caller: Caller, named: str | None) -> str:
    """The namespace of a call, once the key is known to have the gateway role there."""
    caller.require(Role.GATEWAY)
    namespace = subtree(named, "Wellworn-Namespace") if named else caller.key.namespace
    if "/" not in namespace:
        namespace = f"{_DEFAULT_ORG if namespace == ROOT else namespace}/{_DEFAULT_PROJECT}"
    caller.require(Role.GATEWAY, namespace)
    return namespace


def acting_for(caller: Caller) -> Caller:
    """The gateway matches and records for a key that may do neither itself."""
    caller.require(Role.GATEWAY)
    return Caller(caller.store, caller.key.copy(roles=[Role.READ, Role.RECORD]))


class Lookup:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._deadline = Deadline(store.settings.gateway_match_seconds)

    async def authenticate(self, secret: str | None) -> Caller:
        """While Neo4j is away, the keys as this worker last read them hold for the grace period."""
        store = self._store
        if not store.index.leased and (remembered := self._remembered(secret)):
            try:
                return await self._deadline.run("keys", lambda: access.authenticate(store, secret))
            except Unavailable:
                return remembered
        return await access.authenticate(store, secret)

    def _remembered(self, secret: str | None) -> Caller | None:
        index = self._store.index
        # A cache that is behind has heard of a change, which may be a revocation, and has not read it.
        if index.root.behind or index.seconds_since_poll > self._store.settings.gateway_grace_seconds:
            return None
        return access.remembered_caller(self._store, secret)

    async def match(self, caller: Caller, work: Work) -> Match:
        """Never fails: the model can always answer."""
        kind = scope_of(work.namespace), work.node_type
        try:
            return await self._deadline.run(kind, lambda: _match(acting_for(caller), work))
        except Unavailable:
            pass
        except Exception:
            log.exception("A match failed, so the call goes upstream")
        return Match(Result.UNAVAILABLE)

    async def close(self) -> None:
        await self._deadline.cancel_late()


async def _match(caller: Caller, work: Work) -> Match:
    tenant_cache = await caller.tenant_cache(tenant_of(work.namespace))
    if tenant_cache.policies.of(work.namespace).budget(work.node_type) is None:
        return Match(Result.NO_BUDGET)
    decision = await match(caller, work, replay_only=True)
    if decision.replay:
        return Match(Result.REPLAY, decision.id, decision.replay.outcome)
    return Match(Result.AUDIT if decision.audit else Result.NO_MATCH, decision.id)
