// Tells every snapshot that an erasure has finished, and returns whether its acknowledgement must wait for one.
CYPHER 5
MATCH (lease:Wellworn)
WHERE lease.id STARTS WITH 'snapshot:' AND lease.until > timestamp()
WITH lease ORDER BY lease.id
SET lease.erasures = lease.erasures + 1
RETURN true IN collect(lease.delaysErasures)
