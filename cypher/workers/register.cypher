// Announces that a worker answers for these tenants for $millis more.
CYPHER 5
MERGE (w:Wellworn {id: $id})
SET w:Worker, w.tenant = '', w.tenants = $tenants, w.until = timestamp() + $millis
