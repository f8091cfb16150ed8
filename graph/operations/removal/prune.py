"""Pruning by hand."""

from wellworn.core.errors import BadInput
from wellworn.core.model import Model
from wellworn.core.namespace import subtree
from wellworn.core.policy import Span
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.access.reading import tenant_in
from wellworn.graph.nodes.rows import END, derived_id
from wellworn.graph.operations.removal.resuming import run_to_completion
from wellworn.graph.removal.pruning_stages import Pruning, begin, prunable
from wellworn.graph.unit_of_work import Write


class Ages(Model):
    content_days: Span | None = None
    pattern_days: Span | None = None


async def prune(caller: Caller, namespace: str, ages: Ages, *, dry_run: bool) -> Pruning:
    """If no age is given, use the ages in the namespace's policy."""
    caller.require(Role.ADMIN, subtree(namespace))
    tenant = tenant_in(caller, namespace)
    if ages == Ages():
        policy = (await caller.tenant_cache(tenant)).policies.of(namespace)
        ages = Ages(content_days=policy.prune_content_days, pattern_days=policy.prune_pattern_days)
    if ages == Ages():
        raise BadInput(
            "Give the age in days of content or of patterns: the policy sets neither.", field="contentDays"
        )
    facts = ages.model_dump()
    wanted = Pruning(id=derived_id("pruning", namespace, facts), tenant=tenant, namespace=namespace, **facts)
    if dry_run:
        found = await prunable(caller.store.db, wanted, caller.store.clock(), END, with_ids=False)
        wanted.impl_count, wanted.pattern_count, _ = found
        return wanted

    async def start(write: Write) -> Pruning:
        return begin(write, wanted.copy())

    return await run_to_completion(caller, await caller.write(tenant, start))
