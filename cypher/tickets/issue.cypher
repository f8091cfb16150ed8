// Stores a sign-in ticket, and clears away those that were never used.
CYPHER 5
CREATE (:Wellworn:Ticket {id: $id, tenant: '', sealed: $sealed, until: $until})
WITH 1 AS issued
MATCH (old:Ticket:Wellworn)
WHERE old.until <= $now
DELETE old
