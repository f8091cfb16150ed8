// Gives up a snapshot's lease.
CYPHER 5
MATCH (lease:Wellworn {id: $id})
DELETE lease
