// The orgs on this instance that share with any of these tenants.
CYPHER 5
UNWIND $tenants AS tenant
MATCH (origin:Wellworn)
USING INDEX origin:Wellworn(tenant, kind, id)
WHERE origin.tenant = tenant AND origin.kind = 'Origin' AND origin.id > ''
RETURN collect(DISTINCT origin.owner)
