// One page of all nodes that last, as [labels, properties]: up to $limit, and about $chars of content.
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(id)
WHERE n.id > $after AND NOT n:Instance AND NOT n:Worker AND NOT n:Ticket
WITH n ORDER BY n.id LIMIT $limit
WITH collect(n) AS nodes
WITH nodes, reduce(taken = [0, 0], n IN nodes | CASE
  WHEN taken[1] < $chars THEN [taken[0] + 1, taken[1] + size(coalesce(n.content, n.program, ''))] ELSE taken
END)[0] AS fitting
RETURN [n IN nodes[..fitting] | [labels(n), properties(n)]]
