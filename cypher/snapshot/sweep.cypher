// Deletes up to $limit expired leases and journal entries that no snapshot needs, and returns how many.
CYPHER 5
OPTIONAL MATCH (lease:Wellworn)
WHERE lease.id STARTS WITH 'snapshot:' AND lease.until > timestamp()
WITH coalesce(min(lease.since), timestamp() + 1) AS needed
CALL (needed) {
  MATCH (n:Wellworn) WHERE n.id STARTS WITH 'snapshot:' AND n.until <= timestamp()
  RETURN n
  UNION ALL
  MATCH (n:Wellworn) WHERE n.id STARTS WITH 'journal:' AND n.at < needed
  RETURN n
}
WITH n LIMIT $limit
DELETE n
RETURN count(*)
