// Every edge between two of our nodes, a row each, as [[source, type, target, properties], the tenants of its ends].
CYPHER 5
MATCH (source:Wellworn)
USING INDEX source:Wellworn(id)
WHERE source.id > ''
MATCH (source)-[r]->(target:Wellworn)
RETURN [[source.id, type(r), target.id, properties(r)], source.tenant, target.tenant]
