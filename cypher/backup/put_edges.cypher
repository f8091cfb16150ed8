// Creates one page of a backup's edges, and returns how many found both their ends.
CYPHER 5
UNWIND $page AS edge
MATCH (source:Wellworn {id: edge[0]})
MATCH (target:Wellworn {id: edge[2]})
CREATE (source)-[r:$(edge[1])]->(target)
SET r = edge[3]
RETURN count(r)
