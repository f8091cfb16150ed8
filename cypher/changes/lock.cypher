// Begins a write: locks the tenant's node and returns [its next revision, whether a snapshot is copying it].
// The node has no edges, so writers queue on it and never deadlock.
CYPHER 5
MERGE (t:Wellworn {id: 'tenant:' + $tenant})
ON CREATE SET t:Tenant, t.tenant = $tenant, t.name = $tenant
SET t.locked = true
REMOVE t.locked
WITH t
OPTIONAL MATCH (instance:Wellworn {id: 'instance'})
SET t.revision = coalesce(t.revision, instance.firstRevision, 0) + 1
RETURN [t.revision, EXISTS {
  MATCH (lease:Wellworn)
  WHERE lease.id STARTS WITH 'snapshot:' AND lease.until > timestamp() AND coalesce(lease.of, $tenant) = $tenant
}]
