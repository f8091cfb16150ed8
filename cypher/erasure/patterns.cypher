// Prepares patterns for deletion: deletes their events, and links their descendants to their ancestors.
// The tenant's lock is held.
CYPHER 5
UNWIND $ids AS id
MATCH (pattern:Wellworn {id: id})
CALL (id) {
  MATCH (event:Event) USING INDEX event:Event(patternId, seq) WHERE event.patternId = id AND event.seq > 0
  WITH event, event.id AS eventId
  DETACH DELETE event
  RETURN collect(eventId) AS events
}
CALL (pattern) {
  MATCH (descendant)-[:DESCENDS_FROM]->(pattern)-[:DESCENDS_FROM]->(ancestor) WHERE descendant <> ancestor
  MERGE (descendant)-[:DESCENDS_FROM]->(ancestor)
  RETURN collect(DISTINCT descendant.id) AS descendants
}
WITH collect(events) AS events, collect(descendants) AS descendants
RETURN null, {
  changed: COLLECT { UNWIND descendants AS ids UNWIND ids AS id RETURN id },
  deleted: COLLECT { UNWIND events AS ids UNWIND ids AS id RETURN id }
} AS journal
