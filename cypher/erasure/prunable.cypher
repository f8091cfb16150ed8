// Finds up to $limit runs to prune in a namespace, oldest first, with a `seq` above $after. A run qualifies if it has
// content from before $contentBefore, or founded a one-off pattern (that nothing else used) before $patternsBefore.
// Returns [runs with content, one-off patterns, and if $withIds each run as [id, whether its pattern is one-off]].
CYPHER 5
MATCH (run:Impl)
USING INDEX run:Impl(tenant, seq)
WHERE run.tenant = $tenant AND run.seq > $after AND run:Wellworn AND (run.at < $contentBefore OR run.at < $patternsBefore)
  AND run.standing <> 'REJECTED' AND size(coalesce(run.reachedBy, [])) = 0
  AND run.namespace + '/' STARTS WITH $namespace + '/'
WITH run ORDER BY run.tenant, run.seq
WITH run, run.founder AND run.at < $patternsBefore AND EXISTS {
  (pattern)-[:DERIVED_FROM]->(run)
  WHERE pattern.observations = 1 AND pattern.setAside = 0 AND pattern.state <> 'DEPRECATED'
    AND NOT EXISTS { (pattern)-[:SEEDED_BY|ONCE_DERIVED_FROM|DESCENDS_FROM|SUPERSEDED_BY]-() }
} AS oneOff
WITH run, oneOff, NOT run.pruned AND (oneOff OR run.at < $contentBefore) AS content
WHERE oneOff OR content
WITH run, oneOff, content LIMIT $limit
WITH count(CASE WHEN content THEN 1 END) AS contents, count(CASE WHEN oneOff THEN 1 END) AS patterns,
  collect(CASE WHEN $withIds THEN [run.id, oneOff] END) AS page
RETURN [contents, patterns, page]
