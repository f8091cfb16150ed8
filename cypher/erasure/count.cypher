// How many runs lie within a namespace.
CYPHER 5
MATCH (run:Impl)
USING INDEX run:Impl(tenant, seq)
WHERE run.tenant = $tenant AND run.seq > 0 AND run:Wellworn AND run.namespace + '/' STARTS WITH $namespace + '/'
RETURN count(run)
