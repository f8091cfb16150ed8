// One page of the whole instance's audit trail, newest first.
CYPHER 5
MATCH (e:AuditEntry)
USING INDEX e:AuditEntry(seq)
WHERE e.seq < $before AND e:Wellworn
WITH e ORDER BY e.seq DESC LIMIT $limit
RETURN collect(properties(e))
