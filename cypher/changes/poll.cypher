// The revisions of these tenants, as [tenant, revision].
CYPHER 5
UNWIND $tenants AS tenant
MATCH (t:Wellworn {id: 'tenant:' + tenant})
RETURN collect([tenant, coalesce(t.revision, 0)])
