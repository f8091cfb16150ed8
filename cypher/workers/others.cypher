// How many other workers may hold a lease on one of these tenants.
CYPHER 5
MATCH (w:Worker:Wellworn)
WHERE w.id <> $id AND w.until > timestamp() AND any(tenant IN $tenants WHERE tenant IN w.tenants)
RETURN count(w)
