// Deletes the node of a tenant that has nothing left. The tenant's lock is held.
// Later tenants start above its revision, so that no worker mistakes a new tenant of the same name for this one.
CYPHER 5
MATCH (t:Wellworn {id: 'tenant:' + $tenant}), (instance:Wellworn {id: 'instance'})
SET instance.locked = true
REMOVE instance.locked
SET instance.firstRevision = CASE WHEN instance.firstRevision > t.revision THEN instance.firstRevision ELSE t.revision END
DELETE t
