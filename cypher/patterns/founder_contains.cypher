// Those of these patterns without code whose founding run lies within $subtree and contains $search.
CYPHER 5
UNWIND $ids AS id
MATCH (p:Wellworn {id: id})-[:DERIVED_FROM]->(founder:Impl)
WHERE NOT p.code AND ($subtree = '' OR founder.namespace + '/' STARTS WITH $subtree + '/')
  AND toLower(founder.content) CONTAINS toLower($search)
RETURN collect(p.id)
