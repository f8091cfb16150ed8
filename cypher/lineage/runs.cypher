// The ids of one page of the runs that a pattern seeded, that implement a spec node or that have a dependency, newest
// first.
// Up to $few such runs are collected and sorted. With more, it is faster to scan the tenant's runs in index order.
CYPHER 5
MATCH (n:Wellworn {id: $id})
WITH n, COUNT { (n)<-[:SEEDED_BY|IMPLEMENTS|DEPENDS_ON]-() } > $few AS many
CALL (n, many) {
  WITH n WHERE NOT many
  MATCH (n)<-[:SEEDED_BY|IMPLEMENTS|DEPENDS_ON]-(i)
  WHERE i.seq < $before AND i.tenant = $tenant AND ($subtree = '' OR i.namespace + '/' STARTS WITH $subtree + '/')
  RETURN i ORDER BY i.seq DESC LIMIT $limit
  UNION ALL
  WITH n WHERE many
  MATCH (i:Impl)
  USING INDEX i:Impl(tenant, seq)
  WHERE i.tenant = $tenant AND i.seq < $before AND EXISTS { (i)-[:SEEDED_BY|IMPLEMENTS|DEPENDS_ON]->(n) }
    AND ($subtree = '' OR i.namespace + '/' STARTS WITH $subtree + '/')
  RETURN i ORDER BY i.tenant DESC, i.seq DESC LIMIT $limit
}
RETURN collect(i.id)
