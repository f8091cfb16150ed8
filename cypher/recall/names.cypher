// Up to $limit names of the actors, evaluators or dependencies of the runs within a namespace. With $name, only that one.
CYPHER 5
MATCH (run:Impl)
USING INDEX run:Impl(tenant, seq)
WHERE run.tenant = $tenant AND run.seq > 0 AND run:Wellworn AND run.namespace + '/' STARTS WITH $namespace + '/'
UNWIND CASE $target
  WHEN 'ACTOR' THEN [run.actor]
  WHEN 'EVALUATOR' THEN coalesce(run.evaluators, []) + [(run)-[:JUDGED_BY]->(n) | n.name]
  ELSE [(run)-[:DEPENDS_ON]->(n) | n.name]
END AS name
WITH name WHERE $name IS NULL OR name = $name
WITH DISTINCT name LIMIT $limit
RETURN collect(name)
