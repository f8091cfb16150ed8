// One page of the runs within a namespace, oldest first.
CYPHER 5
MATCH (run:Impl)
USING INDEX run:Impl(tenant, seq)
WHERE run.tenant = $tenant AND run.seq > $after AND run:Wellworn AND run.namespace + '/' STARTS WITH $namespace + '/'
WITH run ORDER BY run.tenant, run.seq LIMIT $limit
RETURN collect(properties(run))
