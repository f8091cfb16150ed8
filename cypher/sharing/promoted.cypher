// The ids of a tenant's own promoted patterns; with a project, of those for which it has evidence.
CYPHER 5
MATCH (p:PatternTemplate)
USING INDEX p:PatternTemplate(tenant, state)
WHERE p.tenant = $tenant AND p.state = 'PROMOTED' AND p:Wellworn AND p.originId IS NULL
  AND ($project IS NULL OR $project IN p.projects)
WITH p ORDER BY p.observations DESC, p.id LIMIT $limit
RETURN collect(p.id)
