// Links nodes to a recall. Each is given as [id, whether it stops counting as evidence]. The tenant's lock is held.
CYPHER 5
MATCH (recall:Wellworn {id: $recall})
UNWIND $nodes AS row
MATCH (n:Wellworn {id: row[0]})
CREATE (recall)-[mark:RECALLED]->(n)
SET n.reachedBy = coalesce(n.reachedBy, []) + recall.id
WITH recall, row, n, mark WHERE n:Impl
SET mark.recall = recall.id, mark.seq = n.seq, mark.listed = true,
  n.recalls = coalesce(n.recalls, []) + CASE WHEN row[1] THEN [recall.id] ELSE [] END
RETURN count(*), {changed: [one IN $nodes | one[0]]} AS journal
