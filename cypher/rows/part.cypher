// One page of the nodes in one cache partition.
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(part, id)
WHERE n.part = $part AND n.id > $after
WITH n ORDER BY n.part, n.id LIMIT $limit
RETURN collect(properties(n))
