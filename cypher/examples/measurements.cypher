// For each environment, node type and layer within a namespace, the measurement that was added to last.
CYPHER 5
MATCH (m:Wellworn)
USING INDEX m:Wellworn(tenant, kind, id)
WHERE m.tenant = $tenant AND m.kind = 'Measurement' AND m.id > ''
  AND m.scope + '/' STARTS WITH $namespace + '/' AND ($nodeType IS NULL OR m.nodeType = $nodeType)
WITH m ORDER BY m.seq DESC
WITH m.scope AS scope, m.nodeType AS nodeType, m.layer AS layer, head(collect(m)) AS latest
WITH latest ORDER BY latest.examples DESC, latest.id LIMIT $limit
RETURN collect(properties(latest))
