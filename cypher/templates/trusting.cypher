// The templates, in one state, that rest on one actor's trust and have enough observations to be moved by it.
CYPHER 5
MATCH (t:Template)
USING INDEX t:Template(trustId, observations)
WHERE t.trustId = $id AND t.observations >= $observations AND t.state = $state
RETURN collect(t.id)
