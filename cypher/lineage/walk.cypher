// The nodes nearest to one node, as [id, kind, caption, depth, relation, state], and the edges among them, as [source, target, type].
// Each walk is breadth first and stops at $walked nodes. It never passes a node outside $tenant or $subtree.
CYPHER 5
MATCH (start:Wellworn {id: $id})
CALL (start) {
  RETURN start AS n, 0 AS depth, 'SELF' AS relation
  UNION ALL
  WITH start WHERE $ancestors
  MATCH path = (start)-[:DERIVED_FROM|ONCE_DERIVED_FROM|SEEDED_BY|DRAFTED_FROM|DESCENDS_FROM|IMPLEMENTS|DEPENDS_ON*]->(n)
  WHERE all(x IN nodes(path) WHERE x.tenant = $tenant AND ($subtree = ''
    OR coalesce(x.namespace + '/' STARTS WITH $subtree + '/', $subtree + '/' STARTS WITH x.only + '/', true)))
  WITH n, min(length(path)) AS depth WHERE $kinds IS NULL OR n.kind IN $kinds
  RETURN n, depth, 'ANCESTOR' AS relation LIMIT $walked
  UNION ALL
  WITH start WHERE $descendants
  MATCH path = (start)<-[:DERIVED_FROM|ONCE_DERIVED_FROM|SEEDED_BY|DRAFTED_FROM|DESCENDS_FROM|IMPLEMENTS|DEPENDS_ON*]-(n)
  WHERE all(x IN nodes(path) WHERE x.tenant = $tenant AND ($subtree = ''
    OR coalesce(x.namespace + '/' STARTS WITH $subtree + '/', $subtree + '/' STARTS WITH x.only + '/', true)))
  WITH n, min(length(path)) AS depth WHERE $kinds IS NULL OR n.kind IN $kinds
  RETURN n, depth, 'DESCENDANT' AS relation LIMIT $walked
  UNION ALL
  WITH start WHERE $descendants
  MATCH path = (start)-[:SUPERSEDED_BY*]->(n)
  WITH n, min(length(path)) AS depth
  RETURN n, depth, 'SUCCESSOR' AS relation LIMIT $walked
  UNION ALL
  WITH start WHERE $ancestors
  MATCH path = (start)<-[:SUPERSEDED_BY*]-(n)
  WITH n, min(length(path)) AS depth
  RETURN n, depth, 'PREDECESSOR' AS relation LIMIT $walked
  UNION ALL
  // A run that joined a pattern did not descend from it, so no walk goes on from these two.
  WITH start WHERE $ancestors AND NOT start.founder
  MATCH (start)-[:INSTANCE_OF]->(n)
  WHERE $subtree = '' OR n.only IS NULL OR $subtree + '/' STARTS WITH n.only + '/'
  RETURN n, 1 AS depth, 'PATTERN' AS relation
  UNION ALL
  WITH start WHERE $descendants AND ($kinds IS NULL OR 'Impl' IN $kinds)
  MATCH (start)<-[:INSTANCE_OF]-(n)
  WHERE NOT n.founder AND n.tenant = $tenant AND ($subtree = '' OR n.namespace + '/' STARTS WITH $subtree + '/')
  RETURN n, 1 AS depth, 'INSTANCE' AS relation LIMIT $walked
}
WITH n, depth, relation WHERE $kinds IS NULL OR n.kind IN $kinds
WITH n, min([depth, relation]) AS found
WITH n, found, CASE
  WHEN size(coalesce(n.recalls, [])) > 0 OR n.recalledFor IS NOT NULL THEN 'RECALLED'
  ELSE coalesce(n.standing, n.state)
END AS state
WHERE found[1] = 'SELF' OR (($state IS NULL OR state = $state)
  AND ($search IS NULL OR n.id STARTS WITH $search OR toLower(n.name) CONTAINS toLower($search)))
WITH n, found, state ORDER BY found[0] LIMIT $limit
WITH collect(n) AS reached, collect([n.id, n.kind, n.name] + found + [state]) AS nodes
RETURN [nodes, COLLECT {
  UNWIND reached AS source
  MATCH (source)-[edge]->(target) WHERE target IN reached
  RETURN [source.id, target.id, type(edge)]
}]
