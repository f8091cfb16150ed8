// Some of a tenant's patterns and templates that wait to be rebuilt, as [id, observations].
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(pending)
WHERE n.pending = true AND n.tenant = $tenant AND n.kind IN ['PatternTemplate', 'Template']
WITH n LIMIT $limit
RETURN collect([n.id, n.observations])
