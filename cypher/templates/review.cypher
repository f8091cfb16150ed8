// One page of a tenant's templates to judge again: all, or only the crystallized.
CYPHER 5
MATCH (t:Template)
USING INDEX t:Template(tenant, seq)
WHERE t.tenant = $tenant AND t.seq < $before AND t:Wellworn AND ($all OR t.state = 'CRYSTALLIZED')
WITH t ORDER BY t.tenant DESC, t.seq DESC LIMIT $limit
RETURN collect(properties(t))
