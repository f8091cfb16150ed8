// The kinds of node that a tenant has. Its own node has none, nor have workers and tickets, which do not last.
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(tenant, kind, id)
WHERE n.tenant = $tenant AND n.kind > '' AND n.id IS NOT NULL
RETURN collect(DISTINCT n.kind)
