// The ids of the runs of one thread, oldest first.
CYPHER 5
MATCH (i:Impl)
USING INDEX i:Impl(namespace, thread)
WHERE i.namespace = $namespace AND i.thread = $thread AND i:Wellworn
WITH i ORDER BY i.seq LIMIT $limit
RETURN collect(i.id)
