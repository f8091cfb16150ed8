// The templates of a subtree that a grant may cover, the crystallized and best observed first.
CYPHER 5
MATCH (t:Template)
USING INDEX t:Template(tenant, state, observations)
WHERE t.tenant = $tenant AND t.state IN $states AND t.observations > 0 AND t:Wellworn
  AND t.scope + '/' STARTS WITH $subtree + '/' AND (t.pending IS NULL OR t.state = 'CRYSTALLIZED')
WITH t ORDER BY t.state = 'CRYSTALLIZED' DESC, t.observations DESC, t.id LIMIT $limit
WITH t ORDER BY t.state = 'CRYSTALLIZED' DESC, t.seq
RETURN collect([
  t.id, t.patternId, t.scope, t.state, t.observations, t.rebuildUntil, t.foundedAt, t.pending IS NOT NULL
])
