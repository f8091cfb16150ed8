// The templates in one state that depend on one actor's trust, and have at least $observations observations.
CYPHER 5
MATCH (t:Template)
USING INDEX t:Template(trustId, observations)
WHERE t.trustId = $id AND t.observations >= $observations AND t.state = $state
RETURN collect(t.id)
