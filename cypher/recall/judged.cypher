// One page of the runs within a namespace on which an evaluator's verdict still counts, oldest first.
CYPHER 5
MATCH (run:Impl)
USING INDEX run:Impl(tenant, seq)
WHERE run.tenant = $tenant AND run.seq > $after AND run:Wellworn AND $name IN run.evaluators
  AND run.namespace + '/' STARTS WITH $origin + '/'
WITH run ORDER BY run.tenant, run.seq LIMIT $limit
RETURN collect(properties(run))
