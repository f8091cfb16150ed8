// Unlinks one page of the patterns whose founder was erased, and returns each as [id, whether any run is linked to it].
// `removed` on their SEEDED_BY edges names members of the erased founder, so it is cleared. The tenant's lock is held.
CYPHER 5
MATCH (:Wellworn {id: $erasure})-[orphaned:ORPHANED]->(pattern)
WITH orphaned, pattern LIMIT $limit
DELETE orphaned
WITH pattern
CALL (pattern) {
  MATCH (pattern)<-[seeding:SEEDED_BY]-(run) WHERE seeding.removed IS NOT NULL
  REMOVE seeding.removed
  RETURN collect(run.id) AS seeded
}
RETURN collect([pattern.id, EXISTS { (pattern)-[:SEEDED_BY|INSTANCE_OF|ONCE_DERIVED_FROM]-() }]),
  {changed: reduce(ids = collect(pattern.id), more IN collect(seeded) | ids + more)} AS journal
