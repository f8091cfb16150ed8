// Pairs [worse, better] in which one of these patterns takes part: the better one's lower bound is above the other's upper bound.
CYPHER 5
UNWIND $ids AS id
MATCH (p:Wellworn {id: id})
CALL (p) {
  MATCH (better:PatternTemplate)
  USING INDEX better:PatternTemplate(field, lower)
  WHERE better.field = p.field AND better.lower > p.upper
  RETURN p AS worse, better
  UNION
  MATCH (worse:PatternTemplate)
  USING INDEX worse:PatternTemplate(field, upper)
  WHERE worse.field = p.field AND worse.upper < p.lower
  RETURN worse, p AS better
}
WITH DISTINCT worse, better
WHERE better.state IN ['VALIDATED', 'PROMOTED'] AND worse.state <> 'DEPRECATED' AND worse.observations > 0
WITH worse, better ORDER BY better.lower DESC, better.id, worse.id
RETURN collect([worse.id, better.id])
