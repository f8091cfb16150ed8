// Nodes with resumable work left, as [tenant, id]. A null $tenant means all tenants. $excludedTenants are skipped.
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(pending)
WHERE n.pending = true AND ($tenant IS NULL OR n.tenant = $tenant) AND NOT n.tenant IN $excludedTenants
WITH n LIMIT $limit
RETURN collect([n.tenant, n.id])
