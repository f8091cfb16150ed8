// The kinds of node that a tenant has. The Tenant node, workers and tickets have no `kind`, and are left out.
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(tenant, kind, id)
WHERE n.tenant = $tenant AND n.kind > '' AND n.id IS NOT NULL
RETURN collect(DISTINCT n.kind)
