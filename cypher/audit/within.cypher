// One page of the audit trail of a namespace subtree, newest first.
CYPHER 5
MATCH (e:AuditEntry)
USING INDEX e:AuditEntry(org, seq)
WHERE e.org = $org AND e.seq < $before AND e:Wellworn AND e.namespace + '/' STARTS WITH $subtree + '/'
WITH e ORDER BY e.org DESC, e.seq DESC LIMIT $limit
RETURN collect(properties(e))
