// Deletes runs, and the spec nodes, dependencies and evaluators that only they pointed to. The tenant's lock is held.
// A pattern that came from one of them is tied to the erasure, and to what the run itself came from.
CYPHER 5
MATCH (erasure:Wellworn {id: $erasure})
// So is a pattern that lost its founder to an earlier erasure, and was kept for the sake of these runs.
CALL (erasure) {
  UNWIND $patterns AS id
  MATCH (pattern:Wellworn {id: id})
  WHERE pattern.originId IS NULL AND NOT EXISTS { (pattern)-[:DERIVED_FROM|ONCE_DERIVED_FROM]->() }
  MERGE (pattern)<-[:ORPHANED]-(erasure)
}
UNWIND $ids AS id
MATCH (run:Wellworn {id: id})
CALL (erasure, run) {
  MATCH (run)<-[:DERIVED_FROM|ONCE_DERIVED_FROM]-(pattern)
  MERGE (pattern)<-[:ORPHANED]-(erasure)
}
CALL (run) {
  MATCH (heir:PatternTemplate)-[:DERIVED_FROM|ONCE_DERIVED_FROM|DESCENDS_FROM]->(run)-[:SEEDED_BY|DRAFTED_FROM|DEPENDS_ON]->(ancestor)
  WHERE heir <> ancestor
  MERGE (heir)-[:DESCENDS_FROM]->(ancestor)
}
WITH run, COLLECT { MATCH (run)-[:IMPLEMENTS|DEPENDS_ON|JUDGED_BY]->(target) RETURN target } AS targets
DETACH DELETE run
WITH collect(targets) AS lists
UNWIND lists AS targets
UNWIND targets AS target
WITH DISTINCT target WHERE NOT EXISTS { (target)<-[:IMPLEMENTS|DEPENDS_ON|JUDGED_BY]-() }
DETACH DELETE target
