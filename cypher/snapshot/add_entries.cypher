// Stores what one transaction changed, under each [tenant, revision] that it commits. The tenants' locks are held.
// The lists come in one map, since Neo4j would plan the query anew for each mix of their lengths.
CYPHER 5
UNWIND $journal.revisions AS revision
CREATE (:Wellworn:JournalEntry {
  id: 'journal:' + revision[0] + ':' + toString(revision[1]), tenant: '', at: timestamp(),
  changed: $journal.changed, deleted: $journal.deleted
})
