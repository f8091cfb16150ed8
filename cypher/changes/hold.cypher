// Takes these tenants' locks, in the order given, and returns each as [tenant, revision]. It changes nothing.
// Their writes wait until the transaction ends.
CYPHER 5
UNWIND $held.tenants AS tenant
MATCH (t:Wellworn {id: 'tenant:' + tenant})
SET t.locked = true
REMOVE t.locked
RETURN collect([tenant, coalesce(t.revision, 0)])
