// Every tenant's name. The root, which holds keys, is the empty name.
CYPHER 5
MATCH (t:Tenant:Wellworn)
WITH t ORDER BY t.tenant
RETURN collect(t.tenant)
