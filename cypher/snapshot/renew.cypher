// Renews a snapshot's lease, and returns how many erasures have finished during it. Returns nothing if it has expired.
CYPHER 5
MATCH (lease:Wellworn {id: $id})
WHERE lease.until > timestamp()
SET lease.until = timestamp() + $millis, lease.delaysErasures = $delaysErasures
RETURN lease.erasures
