// Of the runs within a namespace after $after, up to $limit that may have something to prune, oldest first:
// content from before $contentBefore, or a pattern from before $patternsBefore that nothing else has used.
// Returns [how many have content, how many have such a pattern, and if $listed each as [id, whether it has]].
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
  collect(CASE WHEN $listed THEN [run.id, oneOff] END) AS page
RETURN [contents, patterns, page]
