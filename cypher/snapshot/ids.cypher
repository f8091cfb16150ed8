// One page of the ids of a tenant's nodes of one kind.
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(tenant, kind, id)
WHERE n.tenant = $tenant AND n.kind = $kind AND n.id > $after
WITH n ORDER BY n.tenant, n.kind, n.id LIMIT $limit
RETURN collect(n.id)
