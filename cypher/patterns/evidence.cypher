// One page of the accepted runs that joined a pattern or abandoned it, in the order of their acceptance.
CYPHER 5
CALL () {
  MATCH (i:Impl)
  USING INDEX i:Impl(patternId, admitted)
  WHERE i.patternId = $id AND $after < i.admitted <= $until
  RETURN i ORDER BY i.patternId, i.admitted LIMIT $limit
  UNION ALL
  MATCH (i:Impl)
  USING INDEX i:Impl(abandonedId, admitted)
  WHERE i.abandonedId = $id AND $after < i.admitted <= $until
  RETURN i ORDER BY i.abandonedId, i.admitted LIMIT $limit
}
WITH i ORDER BY i.admitted LIMIT $limit
RETURN collect(properties(i))
