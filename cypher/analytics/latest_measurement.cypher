// A node type's measurement that was added to last, how many it has, and how many examples they hold together.
CYPHER 5
MATCH (m:Wellworn)
USING INDEX m:Wellworn(tenant, kind, id)
WHERE m.tenant = $tenant AND m.kind = 'Measurement' AND m.id > ''
  AND m.scope = $scope AND m.nodeType = $nodeType AND m.layer = $layer
WITH m ORDER BY m.seq DESC
RETURN [properties(head(collect(m))), count(m), sum(m.examples)]
