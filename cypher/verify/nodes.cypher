// One page of a tenant's nodes of one kind, as [properties, edges]: up to $limit, and about $chars of content.
// Each edge is [type, the other node's id]. A recall may have millions, so its edges come with the runs.
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(tenant, kind, id)
WHERE n.tenant = $tenant AND n.kind = $kind AND n.id > $after
WITH n ORDER BY n.tenant, n.kind, n.id LIMIT $limit
WITH collect(n) AS nodes
WITH nodes, reduce(taken = [0, 0], n IN nodes | CASE
  WHEN taken[1] < $chars THEN [taken[0] + 1, taken[1] + size(coalesce(n.content, n.program, ''))] ELSE taken
END)[0] AS fitting
RETURN [n IN nodes[..fitting] | [n {.*, vector: null}, CASE WHEN NOT n:Recall
  THEN [(n)-[r]->(target:Wellworn) | [type(r), target.id]] + [(n)<-[:RECALLED]-(recall) | ['RECALLED', recall.id]]
  ELSE [] END]]
