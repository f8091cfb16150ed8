// Takes one page of the patterns whose founder was erased, as [id, whether any run still points to it or founded it].
// The members that a seeded run dropped were that founder's, so they leave the edges. The tenant's lock is held.
CYPHER 5
MATCH (:Wellworn {id: $erasure})-[tie:ORPHANED]->(pattern)
WITH tie, pattern LIMIT $limit
DELETE tie
WITH pattern
CALL (pattern) {
  MATCH (pattern)<-[seeding:SEEDED_BY]-() WHERE seeding.removed IS NOT NULL
  REMOVE seeding.removed
}
RETURN collect([pattern.id, EXISTS { (pattern)-[:SEEDED_BY|INSTANCE_OF|ONCE_DERIVED_FROM]-() }])
