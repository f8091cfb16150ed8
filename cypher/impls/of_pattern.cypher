// The ids of one page of a pattern's accepted runs within a namespace subtree, newest first.
CYPHER 5
MATCH (i:Impl)
USING INDEX i:Impl(patternId, admitted)
WHERE i.patternId = $id AND i.admitted < $before
  AND ($subtree = '' OR i.namespace + '/' STARTS WITH $subtree + '/')
WITH i ORDER BY i.patternId DESC, i.admitted DESC LIMIT $limit
RETURN collect(i.id)
