// One page of the namespaces within a subtree, by name, as [namespace, counts].
CYPHER 5
MATCH (t:Total)
USING INDEX t:Total(namespace)
WHERE t.namespace STARTS WITH $subtree AND t.namespace > $after AND t:Wellworn
  AND ($subtree = '' OR t.namespace + '/' STARTS WITH $subtree + '/')
WITH t ORDER BY t.namespace LIMIT $limit
RETURN collect([t.namespace, t.counts])
