// Takes these tenants' locks, in the order given, and changes nothing. Their writes wait until the transaction ends.
CYPHER 5
UNWIND $tenants AS tenant
MATCH (t:Wellworn {id: 'tenant:' + tenant})
SET t.locked = true
REMOVE t.locked
