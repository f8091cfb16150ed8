// Deletes up to $limit of a tenant's nodes, and returns how many. The tenant's lock is held.
// Runs go first, so that no node is deleted with a million edges. The Markers node goes last, as its hold blocks
// offers.
CYPHER 5
CALL () {
  MATCH (n:Wellworn) USING INDEX n:Wellworn(pending) WHERE n.pending = true AND n.tenant = $tenant
  REMOVE n.pending
}
CALL () {
  MATCH (n:Wellworn) USING INDEX n:Wellworn(tenant, kind, id) WHERE n.tenant = $tenant AND n.kind = 'Impl' AND n.id > ''
  RETURN n LIMIT $limit
  UNION ALL
  MATCH (n:Wellworn) USING INDEX n:Wellworn(tenant, kind, id) WHERE n.tenant = $tenant AND n.kind > '' AND n.id IS NOT NULL
    AND NOT n.kind IN ['Impl', 'Markers']
  RETURN n LIMIT $limit
  UNION ALL
  MATCH (n:Wellworn {id: 'markers:' + $tenant})
  RETURN n
}
WITH n LIMIT $limit
WITH collect(n) AS nodes
FOREACH (n IN nodes | DETACH DELETE n)
RETURN size(nodes)
