// For each pattern, [id, content] of its earliest run that is whole and may shape it. Only shapes are taken from it.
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
