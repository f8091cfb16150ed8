// Nodes by id.
CYPHER 5
UNWIND $ids AS id
MATCH (n:Wellworn {id: id})
RETURN collect(properties(n))
