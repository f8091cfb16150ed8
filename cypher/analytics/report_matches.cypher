// A worker leaves its counts of matches on its own node, where the worker that is scraped finds them.
CYPHER 5
MATCH (w:Wellworn {id: $id})
SET w.matches = $matches
