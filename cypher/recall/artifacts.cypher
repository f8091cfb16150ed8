// The ids of one page of the runs that a recall lists for regeneration, newest first.
CYPHER 5
MATCH ()-[mark:RECALLED]->(run)
USING INDEX mark:RECALLED(recall, seq)
WHERE mark.recall = $id AND mark.seq < $before AND mark.listed
WITH run, mark ORDER BY mark.recall DESC, mark.seq DESC LIMIT $limit
RETURN collect(run.id)
