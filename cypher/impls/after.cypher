// One page of a tenant's runs, oldest first.
CYPHER 5
MATCH (i:Impl)
USING INDEX i:Impl(tenant, seq)
WHERE i.tenant = $tenant AND i.seq > $after AND i:Wellworn
WITH i ORDER BY i.tenant, i.seq LIMIT $limit
RETURN collect(properties(i))
