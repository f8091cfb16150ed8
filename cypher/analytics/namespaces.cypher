// One page of the namespaces within a subtree, by name, as [namespace, counts]. An org is level 1, and a job level 4.
CYPHER 5
UNWIND $levels AS level
CALL (level) {
  MATCH (t:Total)
  USING INDEX t:Total(level, namespace)
  WHERE t.level = level AND t.namespace STARTS WITH $subtree AND t.namespace > $after AND t:Wellworn
    AND ($subtree = '' OR t.namespace + '/' STARTS WITH $subtree + '/')
  RETURN t ORDER BY t.level, t.namespace LIMIT $limit
}
WITH t ORDER BY t.namespace LIMIT $limit
RETURN collect([t.namespace, t.counts])
