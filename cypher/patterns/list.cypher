// One page of a tenant's patterns, newest first. A null filter lets everything through.
// $keyProject is the project to which the caller's key is limited.
CYPHER 5
MATCH (p:PatternTemplate)
USING INDEX p:PatternTemplate(tenant, seq)
WHERE p.tenant = $tenant AND p.seq < $before AND p:Wellworn
  AND ($nodeType IS NULL OR p.nodeType = $nodeType)
  AND ($layer IS NULL OR p.layer = $layer)
  AND ($state IS NULL OR p.state = $state)
  AND ($project IS NULL OR $project IN p.projects OR p.only = $project)
  AND ($keyProject IS NULL OR coalesce(p.only, $keyProject) = $keyProject)
  AND ($now IS NULL OR p.sharedUntil IS NULL OR p.sharedUntil > $now)
  AND ($search IS NULL OR p.id STARTS WITH $search OR toLower(p.name + ' ' + p.signature) CONTAINS toLower($search)
    OR (NOT p.code AND EXISTS { (p)-[:DERIVED_FROM]->(run) WHERE toLower(run.content) CONTAINS toLower($search) }))
WITH p ORDER BY p.tenant DESC, p.seq DESC LIMIT $limit
RETURN collect(properties(p))
