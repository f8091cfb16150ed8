// The ids of one page of the runs within a namespace subtree, newest first.
CYPHER 5
MATCH (i:Impl)
USING INDEX i:Impl(tenant, seq)
WHERE i.tenant = $tenant AND i.seq < $before AND i:Wellworn AND i.namespace + '/' STARTS WITH $subtree + '/'
WITH i ORDER BY i.tenant DESC, i.seq DESC LIMIT $limit
RETURN collect(i.id)
