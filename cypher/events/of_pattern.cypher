// The state changes of a pattern and of those of its templates within a namespace subtree, newest first.
CYPHER 5
MATCH (e:Event)
USING INDEX e:Event(patternId, seq)
WHERE e.patternId = $id AND e.seq > 0
  AND (e.namespace IS NULL OR $subtree = '' OR e.namespace + '/' STARTS WITH $subtree + '/')
WITH e ORDER BY e.patternId DESC, e.seq DESC LIMIT $limit
RETURN collect(properties(e))
