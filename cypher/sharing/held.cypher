// The copies and loans that came from one origin and are not withdrawn, as [id, version].
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(originId)
WHERE n.originId = $id AND n.withdrawn IS NULL
RETURN collect([n.id, n.version])
