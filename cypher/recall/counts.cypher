// How many of the runs that a recall lists are rejected, and how many lie at or before $cursor.
CYPHER 5
MATCH ()-[mark:RECALLED]->(run)
USING INDEX mark:RECALLED(recall, seq)
WHERE mark.recall = $id AND mark.seq > 0 AND mark.listed
RETURN [count(CASE WHEN run.standing = 'REJECTED' THEN 1 END), count(CASE WHEN mark.seq <= $cursor THEN 1 END)]
