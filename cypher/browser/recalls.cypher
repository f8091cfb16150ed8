// What did the latest recalls reach?
CYPHER 5
MATCH (recall:Recall:Wellworn)
WITH recall ORDER BY recall.at DESC LIMIT 5
CALL (recall) {
  MATCH path = (recall)-[:RECALLED]->() RETURN path LIMIT 50
}
RETURN path
