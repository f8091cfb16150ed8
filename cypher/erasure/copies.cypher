// The runs that copied from these runs, directly or through other copies, and still hold their content.
// With no $ids, the runs are all within $namespace. Copies within $namespace are erased anyway, and left out.
// Returns [how many, the ids of up to $limit].
CYPHER 5
CALL () {
  UNWIND $ids AS id
  MATCH (run:Wellworn {id: id})
  RETURN run
  UNION ALL
  WITH $ids AS ids WHERE size(ids) = 0
  MATCH (run:Impl)
  USING INDEX run:Impl(tenant, seq)
  WHERE run.tenant = $tenant AND run.seq > 0 AND run.namespace + '/' STARTS WITH $namespace + '/'
  RETURN run
}
CALL (run) {
  MATCH path = (run)<-[:DRAFTED_FROM*]-(copy)
  WHERE all(edge IN relationships(path) WHERE edge.copied)
  RETURN DISTINCT copy
}
WITH DISTINCT copy
WHERE NOT coalesce(copy.cleared, false) AND NOT coalesce(copy.namespace + '/' STARTS WITH $namespace + '/', false)
WITH collect(copy.id) AS ids
RETURN [size(ids), ids[..$limit]]
