// One page, by name, of the node types that have accepted runs in a namespace, and with $jobs in those below it.
// Each is [name, runs, id of the newest run that has its content and names no end user].
CYPHER 5
MATCH (i:Impl)
USING INDEX i:Impl(tenant, seq)
WHERE i.tenant = $tenant AND i.seq >= 0 AND i:Wellworn AND i.standing = 'ACCEPTED' AND i.nodeType > $after
  AND (i.namespace = $namespace OR ($jobs AND i.namespace STARTS WITH $namespace + '/'))
WITH i.nodeType AS name, count(*) AS runs,
  max(CASE WHEN i.user IS NULL AND NOT coalesce(i.pruned, false) THEN [i.seq, i.id] END) AS newest
ORDER BY name LIMIT $limit
RETURN collect([name, runs, newest[1]])
