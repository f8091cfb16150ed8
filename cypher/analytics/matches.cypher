// Each running worker's counts of matches, as [id, counts].
CYPHER 5
MATCH (w:Worker:Wellworn)
WHERE w.until > timestamp()
RETURN collect([w.id, coalesce(w.matches, '[]')])
