// The ids of a tenant's own patterns that a recall has stopped, newest first.
CYPHER 5
MATCH (p:PatternTemplate)
USING INDEX p:PatternTemplate(tenant, recalledFor)
WHERE p.tenant = $tenant AND p.recalledFor IS NOT NULL AND p:Wellworn AND p.originId IS NULL
WITH p ORDER BY p.seq DESC LIMIT $limit
RETURN collect(p.id)
