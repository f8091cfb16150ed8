// Nodes with resumable work left, as [tenant, id]. A null tenant stands for all.
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(pending)
WHERE n.pending = true AND ($tenant IS NULL OR n.tenant = $tenant)
WITH n LIMIT $limit
RETURN collect([n.tenant, n.id])
