// The crystallized templates of these subtrees that have most evidence.
CYPHER 5
UNWIND $namespaces AS namespace
CALL (namespace) {
  MATCH (t:Template)
  USING INDEX t:Template(tenant, state, observations)
  WHERE t.tenant = split(namespace, '/')[0] AND t.state = 'CRYSTALLIZED' AND t.observations > 0
    AND t.origin + '/' STARTS WITH namespace + '/'
  RETURN t ORDER BY t.tenant DESC, t.state DESC, t.observations DESC LIMIT $limit
}
WITH t ORDER BY t.observations DESC, t.id LIMIT $limit
OPTIONAL MATCH (p:Wellworn {id: t.patternId})
RETURN collect(t {templateId: t.id, .patternId, name: coalesce(p.name, t.nodeType), namespace: t.scope, .observations, .audits, .failedAudits})
