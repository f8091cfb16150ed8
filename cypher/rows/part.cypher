// One page of the nodes that a worker keeps in memory together.
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(part, id)
WHERE n.part = $part AND n.id > $after
WITH n ORDER BY n.part, n.id LIMIT $limit
RETURN collect(properties(n))
