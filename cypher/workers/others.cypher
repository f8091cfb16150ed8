// How many other workers are registered for one of these tenants, and so may be serving it from their cache.
CYPHER 5
MATCH (w:Worker:Wellworn)
WHERE w.id <> $id AND w.until > timestamp() AND any(tenant IN $tenants WHERE tenant IN w.tenants)
RETURN count(w)
