// Announces that a worker answers for these tenants for $millis more, and clears away those that stopped announcing themselves.
CYPHER 5
MERGE (w:Wellworn {id: $id})
SET w:Worker, w.tenant = '', w.tenants = $tenants, w.until = timestamp() + $millis
WITH w
MATCH (gone:Worker:Wellworn)
WHERE gone.until < timestamp() - 60000
DELETE gone
