"""Reading and setting the policy of a namespace."""

from wellworn.core.canonical import Json
from wellworn.core.errors import BadInput
from wellworn.core.namespace import ROOT, subtree, tenant_of
from wellworn.core.policy import PRESETS, Policy, Settings, checked, overlay
from wellworn.graph.access.caller import Caller, Role
from wellworn.graph.nodes.policies import PolicySettings
from wellworn.graph.nodes.rows import derived_id
from wellworn.graph.operations.background.upkeep import finish_pending
from wellworn.graph.unit_of_work import Write


async def read_policy(caller: Caller, namespace: str) -> tuple[Settings, Policy]:
    """What the namespace itself sets, and the policy in force there."""
    caller.require(Role.READ, subtree(namespace))
    policies = (await caller.tenant_cache(tenant_of(namespace))).policies
    return policies.settings.get(namespace, {}), policies.of(namespace)


async def set_policy(
    caller: Caller, namespace: str, changes: Json, preset: str | None
) -> tuple[Settings, Policy]:
    """A preset replaces what the namespace sets. `changes` are laid over that, and a null unsets its field."""
    caller.require(Role.ADMIN, subtree(namespace))
    if preset is not None and preset not in PRESETS:
        raise BadInput(f"preset: must be one of {', '.join(PRESETS)}", field="preset")
    if not isinstance(changes, dict | None):
        raise BadInput('policy: must be an object, such as {"observations": 50}', field="policy")
    tenant = tenant_of(namespace)

    async def store(write: Write) -> tuple[Settings, Policy]:
        row = await write.ensure(
            PolicySettings, derived_id("policy", namespace), namespace=namespace, settings={}
        )
        wanted = overlay(row.settings if preset is None else PRESETS[preset], changes or {})
        row.settings = checked(namespace, wanted, write.policies.settings)
        write.policies = write.policies.with_settings(namespace, row.settings)
        write.revokes = True
        return row.settings, write.policy(namespace)

    stored = await caller.write(tenant, store)
    for affected in await caller.store.db.run("instance/tenants") if tenant == ROOT else [tenant]:
        await finish_pending(caller.store, affected)
    return stored
