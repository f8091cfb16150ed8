// One page of the runs that a recall has marked, oldest first.
CYPHER 5
MATCH ()-[mark:RECALLED]->(run)
USING INDEX mark:RECALLED(recall, seq)
WHERE mark.recall = $id AND mark.seq > $after
WITH run, mark ORDER BY mark.recall, mark.seq LIMIT $limit
RETURN collect(properties(run))
