// Makes the root tenant's node, if no write has.
CYPHER 5
MERGE (t:Wellworn {id: 'tenant:'})
ON CREATE SET t:Tenant, t.tenant = '', t.name = '', t.revision = 0
