// Everything that one write changes. The tenant's lock is held.
// The lists come in one map, since Neo4j would plan the query anew for each mix of their lengths.
CYPHER 5
CALL () {
  UNWIND $changes.unlinked AS edge
  MATCH (:Wellworn {id: edge.source})-[r]->()
  WHERE type(r) = edge.type
  DELETE r
}
CALL () {
  UNWIND $changes.deleted AS id
  MATCH (n:Wellworn {id: id})
  DETACH DELETE n
}
CALL () {
  UNWIND $changes.created AS row
  CREATE (n:Wellworn:$(row.kind))
  SET n = row
}
CALL () {
  UNWIND $changes.saved AS row
  MERGE (n:Wellworn {id: row.id})
  ON CREATE SET n:$(row.properties.kind)
  SET n += row.properties
}
CALL () {
  UNWIND $changes.linked AS edge
  MATCH (source:Wellworn {id: edge.source})
  MATCH (target:Wellworn {id: edge.target})
  CREATE (source)-[r:$(edge.type)]->(target)
  SET r = edge.properties
}
