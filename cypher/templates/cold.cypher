// The cold templates of some patterns or runs in one scope, each with its pattern and contexts.
CYPHER 5
UNWIND $ids AS id
MATCH (:Wellworn {id: id})-[:TEMPLATE_OF|EVIDENCE_FOR]-(t:Template)
WHERE t.cold AND t.scope = $scope AND t.state <> 'RETIRED'
UNWIND [t.id, t.patternId] + [(c:Context)-[:CONTEXT_OF]->(t) | c.id] AS found
RETURN collect(DISTINCT found)
