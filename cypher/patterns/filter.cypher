// Which patterns may seed work of one node type and layer? One page, by id.
// To run it in Neo4j Browser, first set its parameters. Development matches also take the state CANDIDATE.
// :param {tenant: 'acme', nodeType: 'service', layer: 'default', states: ['VALIDATED', 'PROMOTED'], after: '', limit: 100}
CYPHER 5
MATCH (pattern:PatternTemplate)
USING INDEX pattern:PatternTemplate(tenant, nodeType, layer, id)
WHERE pattern.tenant = $tenant AND pattern.nodeType = $nodeType AND pattern.layer = $layer AND pattern.id > $after
  AND pattern.state IN $states AND pattern.usable AND pattern.part IS NOT NULL
WITH pattern ORDER BY pattern.tenant, pattern.nodeType, pattern.layer, pattern.id LIMIT $limit
RETURN collect(pattern {.id, .name, .state}) AS candidates
