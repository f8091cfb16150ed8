// Deletes runs, and the spec nodes, dependencies and evaluators that only they pointed to. The tenant's lock is held.
// A pattern derived from one of the runs is marked ORPHANED for a later stage, and linked to that run's ancestors.
CYPHER 5
MATCH (erasure:Wellworn {id: $erasure})
// Also mark patterns that lost their founder in an earlier erasure, and were kept only because these runs used them.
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
  RETURN collect(pattern.id) AS orphaned
}
CALL (run) {
  MATCH (descendant:PatternTemplate)-[:DERIVED_FROM|ONCE_DERIVED_FROM|DESCENDS_FROM]->(run)-[:SEEDED_BY|DRAFTED_FROM|DEPENDS_ON]->(ancestor)
  WHERE descendant <> ancestor
  MERGE (descendant)-[:DESCENDS_FROM]->(ancestor)
  RETURN collect(descendant.id) AS descendants
}
WITH run, orphaned + descendants AS patterns,
  COLLECT { MATCH (run)-[:IMPLEMENTS|DEPENDS_ON|JUDGED_BY]->(target) RETURN target } AS targets
DETACH DELETE run
WITH collect(targets) AS lists, collect(patterns) AS patterns
CALL (lists) {
  UNWIND lists AS targets
  UNWIND targets AS target
  WITH DISTINCT target WHERE NOT EXISTS { (target)<-[:IMPLEMENTS|DEPENDS_ON|JUDGED_BY]-() }
  WITH target, target.id AS id
  DETACH DELETE target
  RETURN collect(id) AS unused
}
RETURN null, {changed: reduce(ids = $patterns, more IN patterns | ids + more), deleted: $ids + unused} AS journal
