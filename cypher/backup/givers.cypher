// Those of these tenants that have received from another, with their givers, as [receiver, giver].
CYPHER 5
UNWIND $tenants AS tenant
MATCH (origin:Wellworn)
USING INDEX origin:Wellworn(tenant, kind, id)
WHERE origin.tenant = tenant AND origin.kind = 'Origin' AND origin.id > ''
RETURN collect(DISTINCT [tenant, origin.owner])
