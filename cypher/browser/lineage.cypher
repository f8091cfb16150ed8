// This lineage, as a graph
CYPHER 5
UNWIND $walk[0][..$shown] AS row
WITH row WHERE row[3] <= $depth
MATCH (n:Wellworn {id: row[0]})
WITH collect(n) AS nodes
RETURN nodes, COLLECT { UNWIND nodes AS n MATCH (n)-[edge]->(other) WHERE other IN nodes RETURN edge } AS edges
