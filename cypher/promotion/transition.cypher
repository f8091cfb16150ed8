// Moves each of these patterns one state, if its evidence says so, and leaves an event. The tenant's lock is held.
CYPHER 5
UNWIND $ids AS id
MATCH (p:Wellworn {id: id})
OPTIONAL MATCH (p)-[:SUPERSEDED_BY]->(successor)
WITH p, coalesce(p.withdrawn, p.closed, p.recalledFor, p.deprecatedFor, 'superseded by ' + successor.id) AS ended,
  CASE
    WHEN p.unmodifiedProjects < $validateProjects THEN false
    // Where one project may validate code, several of its spec nodes stand in for the other projects.
    WHEN $validateProjects = 1 AND p.code THEN COUNT {
      MATCH (p)<-[:INSTANCE_OF]-()-[:IMPLEMENTS]->(spec) RETURN DISTINCT spec LIMIT $specNodes
    } >= $specNodes
    ELSE true
  END AS valid,
  size(p.projects) >= $promoteProjects AND p.uses >= $promoteUses AS widelyUsed
WITH p, p.state AS was, CASE
  WHEN ended IS NOT NULL THEN ['DEPRECATED', ended]
  // A copy of a shared pattern has the state that its owner vouches for, unless it clearly fails here.
  WHEN p.vouched IS NOT NULL AND p.upper < $demoteBound THEN ['CANDIDATE', 'its success here is under the floor']
  WHEN p.vouched IS NOT NULL THEN [p.vouched, 'its owner shares it in this state']
  WHEN p.state = 'DEPRECATED'
    THEN [CASE WHEN valid THEN 'VALIDATED' ELSE 'CANDIDATE' END, 'what deprecated it no longer holds']
  WHEN p.state = 'CANDIDATE' AND valid THEN ['VALIDATED', 'accepted unmodified in enough projects']
  WHEN p.state = 'VALIDATED' AND NOT valid THEN ['CANDIDATE', 'too few projects or spec nodes remain']
  WHEN p.state = 'VALIDATED' AND widelyUsed AND p.lower >= $promoteBound
    THEN ['PROMOTED', 'enough projects, uses and first-attempt success']
  WHEN p.state = 'PROMOTED' AND NOT (valid AND widelyUsed) THEN ['VALIDATED', 'too few projects or uses remain']
  WHEN p.state = 'PROMOTED' AND p.lower < $demoteBound THEN ['VALIDATED', 'its success fell under the floor']
END AS next
WHERE next[0] <> was
SET p.state = next[0]
WITH collect({pattern: p, was: was, reason: next[1]}) AS moves
UNWIND range(0, size(moves) - 1) AS n
WITH moves[n].pattern AS p, moves[n] AS move, $seq + n AS seq
CREATE (event:Wellworn:Event {
  id: 'evt_' + randomUUID(), kind: 'Event', tenant: p.tenant, seq: seq, at: $now, name: move.was + ' → ' + p.state,
  namespace: p.only, patternId: p.id, was: move.was, state: p.state, reason: move.reason,
  figureNames: ['projects', 'unmodifiedProjects', 'observations', 'uses', 'successBound'],
  figureValues: [v IN [size(p.projects), p.unmodifiedProjects, p.observations, p.uses, p.lower] | toFloat(v)]
})-[:EVENT_OF]->(p)
RETURN collect([p.id, p.state]), {changed: collect(p.id) + collect(event.id)} AS journal
