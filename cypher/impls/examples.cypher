// The newest accepted runs with files in one cache partition, as [id, characters of content].
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(part, id)
WHERE n.part = $part AND n.id > ''
WITH n ORDER BY n.at DESC, n.seq DESC LIMIT $limit
RETURN collect([n.id, size(n.content)])
