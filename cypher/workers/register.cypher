// Registers a worker as serving these tenants for the next $millis milliseconds.
CYPHER 5
MERGE (w:Wellworn {id: $id})
SET w:Worker, w.tenant = '', w.tenants = $tenants, w.until = timestamp() + $millis
