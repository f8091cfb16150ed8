// This lineage, as a graph
// Browser draws 300 nodes at first. For more, run  :config initialNodeDisplay: 1000
CYPHER 5
UNWIND $walk[0][..$shown] AS row
WITH row WHERE row[3] <= $depth
MATCH (n:Wellworn {id: row[0]})
WITH collect(n) AS nodes
UNWIND nodes AS n
RETURN n, COLLECT { MATCH (n)-[edge]->(other) WHERE other IN nodes RETURN edge } AS edges
