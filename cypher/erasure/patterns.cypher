// Prepares patterns for deletion: deletes their events, and links their descendants to their ancestors.
// The tenant's lock is held.
CYPHER 5
UNWIND $ids AS id
MATCH (pattern:Wellworn {id: id})
CALL (id) {
  MATCH (event:Event) USING INDEX event:Event(patternId, seq) WHERE event.patternId = id AND event.seq > 0
  DETACH DELETE event
}
CALL (pattern) {
  MATCH (descendant)-[:DESCENDS_FROM]->(pattern)-[:DESCENDS_FROM]->(ancestor) WHERE descendant <> ancestor
  MERGE (descendant)-[:DESCENDS_FROM]->(ancestor)
}
