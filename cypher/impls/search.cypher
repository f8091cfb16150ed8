// The ids of one page of the runs within a namespace subtree, newest first. A null filter lets everything through.
// $search is in lower case, and escaped as it would be in the run's JSON.
CYPHER 5
MATCH (i:Impl)
USING INDEX i:Impl(tenant, seq)
WHERE i.tenant = $tenant AND i.seq < $before AND i:Wellworn AND i.namespace + '/' STARTS WITH $subtree + '/'
  AND ($nodeType IS NULL OR i.nodeType = $nodeType)
  AND ($standing IS NULL OR i.standing = $standing)
  AND ($recalled IS NULL OR (size(coalesce(i.recalls, [])) > 0) = $recalled)
  AND ($search IS NULL OR i.id STARTS WITH $search OR toLower(i.content) CONTAINS $search)
WITH i ORDER BY i.tenant DESC, i.seq DESC LIMIT $limit
RETURN collect(i.id)
