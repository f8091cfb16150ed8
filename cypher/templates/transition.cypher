// Crystallizes, de-crystallizes or retires each of these templates by its figures, and leaves an event. The tenant's lock is held.
CYPHER 5
UNWIND $templates AS row
MATCH (t:Wellworn {id: row.id})
WHERE t.state <> 'RETIRED'
WITH t, row, head([c IN row.criteria WHERE NOT c.met | c.text]) AS unmet
WITH t, row, t.state AS was, CASE
  WHEN row.ended IS NOT NULL THEN ['RETIRED', row.ended]
  WHEN row.rejectedReplays >= row.retireRejections
    THEN ['RETIRED', row.rejectedReplays + ' of its recent judged replays were rejected']
  WHEN row.contradicted THEN ['LEARNING', 'an audit got another answer']
  WHEN t.pending THEN null
  WHEN t.outdoneBy IS NOT NULL THEN ['LEARNING', 'a crystallized rival compresses better: ' + t.outdoneBy]
  WHEN unmet IS NOT NULL THEN ['LEARNING', unmet]
  ELSE ['CRYSTALLIZED', 'C1 to C4 hold']
END AS next
WHERE next[0] <> was
SET t.state = next[0]
WITH collect({template: t, was: was, reason: next[1], criteria: row.criteria}) AS moves
UNWIND range(0, size(moves) - 1) AS n
WITH moves[n].template AS t, moves[n] AS move, $seq + n AS seq
CREATE (event:Wellworn:Event {
  id: 'evt_' + randomUUID(), kind: 'Event', tenant: t.tenant, seq: seq, at: $now, name: move.was + ' → ' + t.state,
  namespace: t.origin, patternId: t.patternId, templateId: t.id, was: move.was, state: t.state, reason: move.reason,
  figureNames: [c IN move.criteria | c.code], figureValues: [c IN move.criteria | toFloat(c.value)]
})-[:EVENT_OF]->(t)
FOREACH (pattern IN [(t)-[:TEMPLATE_OF]->(p) | p] | CREATE (event)-[:EVENT_OF]->(pattern))
RETURN collect([t.id, t.state]), {changed: collect(t.id) + collect(event.id)} AS journal
