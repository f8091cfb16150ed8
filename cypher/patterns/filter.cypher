// The coarse filter: which of these patterns may seed work of this node type and layer.
CYPHER 5
UNWIND $ids AS id
MATCH (p:Wellworn {id: id})
WHERE p.tenant = $tenant AND p.nodeType = $nodeType AND p.layer = $layer
  AND (p.state IN ['VALIDATED', 'PROMOTED'] OR ($development AND p.state = 'CANDIDATE'))
  AND (p.observations > 0 OR p.vouched IS NOT NULL) AND p.closed IS NULL
RETURN collect(id)
