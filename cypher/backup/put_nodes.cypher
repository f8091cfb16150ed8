// Creates one page of a backup's nodes.
CYPHER 5
UNWIND $page AS node
CREATE (n:Wellworn)
SET n:$(node[0]), n = node[1]
RETURN count(n)
