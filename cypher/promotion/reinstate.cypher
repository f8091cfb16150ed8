// Deletes SUPERSEDED_BY edges to or from these patterns if the successor is no longer validated or clearly better.
// Returns the ids of the patterns that are no longer superseded.
CYPHER 5
UNWIND $ids AS id
MATCH (:Wellworn {id: id})-[r:SUPERSEDED_BY]-()
WITH DISTINCT r, startNode(r) AS old, endNode(r) AS successor
WHERE successor.unmodifiedProjects < $validateProjects OR successor.lower <= old.upper
  OR successor.field <> old.field OR successor.closed IS NOT NULL OR successor.deprecatedFor IS NOT NULL
  OR successor.recalledFor IS NOT NULL
DELETE r
RETURN collect(old.id), {changed: collect(old.id)} AS journal
