// A tenant's own node, as [labels, properties].
CYPHER 5
MATCH (t:Wellworn {id: 'tenant:' + $tenant})
RETURN [labels(t), properties(t)]
