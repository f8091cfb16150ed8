// Every edge from one of a tenant's nodes to another, a row each, as [source, type, target, properties].
CYPHER 5
MATCH (source:Wellworn)
USING INDEX source:Wellworn(tenant, kind, id)
WHERE source.tenant = $tenant AND source.kind > '' AND source.id IS NOT NULL
MATCH (source)-[r]->(target:Wellworn)
WHERE target.tenant = $tenant
RETURN [source.id, type(r), target.id, properties(r)]
