// For each pattern, [id, content] of its earliest run that is neither pruned nor from a project that opted out.
// The caller shares only the shape of that content.
CYPHER 5
UNWIND $ids AS id
MATCH (p:Wellworn {id: id})
RETURN collect([id, COLLECT {
  MATCH (i:Impl)
  USING INDEX i:Impl(patternId, admitted)
  WHERE i.patternId = id AND i.admitted > 0 AND NOT coalesce(i.pruned, false)
    AND none(project IN p.muted WHERE i.namespace + '/' STARTS WITH project + '/')
  RETURN i.content ORDER BY i.patternId, i.admitted LIMIT 1
}[0]])
