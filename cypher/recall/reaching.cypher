// The recalls that have reached any of these nodes.
CYPHER 5
UNWIND $ids AS id
MATCH (n:Wellworn {id: id})
UNWIND n.reachedBy AS recall
RETURN collect(DISTINCT recall)
