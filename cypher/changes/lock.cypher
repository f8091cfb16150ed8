// Begins a write. The tenant's node has no edges, so writers queue on it and never deadlock.
CYPHER 5
MERGE (t:Wellworn {id: 'tenant:' + $tenant})
ON CREATE SET t:Tenant, t.tenant = $tenant, t.name = $tenant, t.revision = 0
SET t.locked = true
REMOVE t.locked
SET t.revision = t.revision + 1
RETURN t.revision
