// One page of the recalls that a key limited to $limitedTo may see and that bear on a namespace, newest first.
CYPHER 5
MATCH (recall:Wellworn)
USING INDEX recall:Wellworn(tenant, kind, id)
WHERE recall.tenant = $tenant AND recall.kind = 'Recall' AND recall.id > '' AND recall.seq < $before
  AND ($limitedTo = '' OR recall.namespace + '/' STARTS WITH $limitedTo + '/')
  AND (recall.namespace + '/' STARTS WITH $namespace + '/' OR $namespace + '/' STARTS WITH recall.namespace + '/')
WITH recall ORDER BY recall.seq DESC LIMIT $limit
RETURN collect(properties(recall))
