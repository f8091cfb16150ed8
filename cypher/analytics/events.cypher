// The last state changes in these subtrees within a time range. Below an org, a pattern counts where it has evidence.
CYPHER 5
UNWIND $namespaces AS namespace
WITH namespace, split(namespace, '/') AS path
CALL (namespace, path) {
  MATCH (e:Event)
  USING INDEX e:Event(tenant, at)
  WHERE e.tenant = path[0] AND $start <= e.at < $end AND CASE
    WHEN size(path) = 1 THEN true
    WHEN e.namespace IS NOT NULL THEN e.namespace + '/' STARTS WITH namespace + '/'
    ELSE EXISTS { MATCH (p:Wellworn {id: e.patternId}) WHERE path[0] + '/' + path[1] IN p.projects }
  END
  RETURN e ORDER BY e.tenant DESC, e.at DESC LIMIT $limit
}
WITH e ORDER BY e.at DESC, e.seq DESC LIMIT $limit
OPTIONAL MATCH (p:Wellworn {id: e.patternId})
RETURN collect(e {.id, .at, namespace: coalesce(e.namespace, e.tenant), .patternId, name: p.name, .templateId, .was, .state, .reason})
