// What supersedes what?
CYPHER 5
MATCH path = (:PatternTemplate:Wellworn)-[:SUPERSEDED_BY]->()
RETURN path LIMIT 300
