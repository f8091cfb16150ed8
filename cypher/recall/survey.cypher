// Finds the descendants of a recall's target within $tenant and $subtree. Returns their counts, and:
// page: the ids of up to $limit runs, newest first.
// unmarked: up to $maxUnmarked nodes that the stored $recall has not marked yet.
// affected: the ids of up to $maxAffected patterns that were reached, or that the runs are evidence for.
CYPHER 5
CALL () {
  MATCH (root:Wellworn {id: $id}) WHERE $origin IS NULL
  RETURN root
  UNION ALL
  WITH $origin AS origin WHERE origin IS NOT NULL
  MATCH (:Wellworn {id: $id})<-[:DEPENDS_ON]-(root) WHERE root.namespace + '/' STARTS WITH origin + '/'
  RETURN root
  UNION ALL
  WITH $target AS target WHERE target IN ['ACTOR', 'EVALUATOR']
  MATCH (root:Impl)
  USING INDEX root:Impl(tenant, seq)
  WHERE root.tenant = $tenant AND root.seq > 0 AND root:Wellworn
    AND CASE target WHEN 'ACTOR' THEN root.actor = $name ELSE root.evaluators = [$name] AND root.standing <> 'REJECTED' END
    AND root.namespace + '/' STARTS WITH $origin + '/'
  RETURN root
}
CALL (root) {
  MATCH path = (root)<-[:DERIVED_FROM|ONCE_DERIVED_FROM|SEEDED_BY|DRAFTED_FROM|DESCENDS_FROM|DEPENDS_ON*0..]-(n)
  WHERE all(x IN nodes(path) WHERE x.tenant = $tenant AND ($subtree = ''
    OR coalesce(x.namespace + '/' STARTS WITH $subtree + '/', $subtree + '/' STARTS WITH x.only + '/', true)))
  RETURN DISTINCT n
}
// The sort comes before the lists: Neo4j charges each sorted row for every list in scope, and runs out of memory.
WITH DISTINCT n
WITH n, n:Impl AS isRun, n.seq AS seq ORDER BY seq DESC
WITH collect(n) AS reached, collect(CASE WHEN isRun THEN n END) AS runs,
  collect(CASE WHEN NOT isRun AND n:PatternTemplate THEN n END) AS patterns,
  collect(CASE WHEN isRun AND seq < $before THEN n END) AS older
OPTIONAL MATCH (recall:Wellworn {id: $recall})
RETURN {
  implCount: size(runs),
  rejectedCount: size([run IN runs WHERE run.standing = 'REJECTED']),
  patternCount: size(patterns),
  page: [run IN older[..$limit] | run.id],
  // A run that only rests on a recalled evaluator's verdict is not itself recalled: another may accept it.
  unmarked: COLLECT {
    UNWIND CASE WHEN recall IS NULL THEN [] ELSE patterns + runs END AS n
    WITH n WHERE NOT recall.id IN coalesce(n.reachedBy, [])
    WITH n LIMIT $maxUnmarked
    RETURN [n.id, $target <> 'EVALUATOR' OR EXISTS { (n)-[:SEEDED_BY|DRAFTED_FROM]->(seed) WHERE seed IN reached }]
  },
  affected: COLLECT {
    UNWIND CASE WHEN $maxAffected > 0 THEN reached ELSE [] END AS n
    WITH DISTINCT CASE WHEN n:PatternTemplate THEN n.id ELSE n.patternId END AS patternId, n.templateId AS templateId
    OPTIONAL MATCH (template:Wellworn {id: templateId})
    UNWIND [patternId, template.patternId] AS id
    WITH id WHERE id IS NOT NULL
    RETURN DISTINCT id LIMIT $maxAffected
  }
}
