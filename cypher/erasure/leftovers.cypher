// Some of the nodes of these kinds that lie within a namespace.
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(tenant, kind, id)
WHERE n.tenant = $tenant AND n.kind IN $kinds AND n.id > ''
  AND coalesce(n.namespace, n.scope) + '/' STARTS WITH $namespace + '/'
WITH n LIMIT $limit
RETURN collect(properties(n))
