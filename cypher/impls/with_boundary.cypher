// The latest accepted runs with one L3 hash, within a namespace subtree. $id is that hash's Boundary node.
CYPHER 5
MATCH (i:Impl)
USING INDEX i:Impl(boundaryId, admitted)
WHERE i.boundaryId = $id AND i.admitted > 0 AND ($subtree = '' OR i.namespace + '/' STARTS WITH $subtree + '/')
WITH i ORDER BY i.boundaryId DESC, i.admitted DESC LIMIT $limit
RETURN collect(properties(i))
