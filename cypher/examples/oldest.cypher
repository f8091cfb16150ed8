// The oldest examples of a measurement.
CYPHER 5
MATCH (e:Example)
USING INDEX e:Example(measurementId, seq)
WHERE e.measurementId = $id AND e.seq > 0
WITH e ORDER BY e.measurementId, e.seq LIMIT $limit
RETURN collect(properties(e))
