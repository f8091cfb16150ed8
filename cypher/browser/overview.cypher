// Which patterns have most evidence, and what did they seed?
CYPHER 5
MATCH (pattern:PatternTemplate:Wellworn)
WITH pattern ORDER BY pattern.observations DESC LIMIT 12
CALL (pattern) {
  MATCH path = (pattern)-[:DERIVED_FROM]->() RETURN path
  UNION ALL
  MATCH path = (pattern)<-[:SEEDED_BY]-() RETURN path LIMIT 8
}
RETURN path
