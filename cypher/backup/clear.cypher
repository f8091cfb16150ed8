// Deletes up to $limit nodes, their edges first, and returns 0 once only the instance's own node is left.
CYPHER 5
CALL () {
  MATCH (n:Wellworn) USING INDEX n:Wellworn(id) WHERE n.id > '' AND n.id <> 'instance'
  WITH n LIMIT $limit
  RETURN collect(n) AS nodes
}
CALL (nodes) {
  UNWIND nodes AS n
  MATCH (n)-[r]-()
  WITH DISTINCT r LIMIT $limit
  DELETE r
  RETURN count(*) AS edges
}
FOREACH (n IN CASE WHEN edges < $limit THEN nodes ELSE [] END | DETACH DELETE n)
RETURN size(nodes)
