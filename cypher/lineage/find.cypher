// One page of the spec nodes or dependencies that runs within a namespace subtree point to, by id. A null filter lets everything through.
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(tenant, kind, id)
WHERE n.tenant = $tenant AND n.kind = $kind AND n.id > $after
  AND ($name IS NULL OR coalesce(n.key, n.name) = $name)
  AND ($nodeType IS NULL OR n.nodeType = $nodeType)
  AND ($search IS NULL OR toLower(coalesce(n.key, n.name)) CONTAINS toLower($search))
  AND EXISTS { (n)<-[:IMPLEMENTS|DEPENDS_ON]-(i) WHERE i.namespace + '/' STARTS WITH $subtree + '/' }
WITH n ORDER BY n.tenant, n.kind, n.id LIMIT $limit
RETURN collect(properties(n))
