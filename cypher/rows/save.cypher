// Everything that one write changes. The tenant's lock is held.
CYPHER 5
CALL () {
  UNWIND $unlinked AS edge
  MATCH (:Wellworn {id: edge.source})-[r]->()
  WHERE type(r) = edge.type
  DELETE r
}
CALL () {
  UNWIND $deleted AS id
  MATCH (n:Wellworn {id: id})
  DETACH DELETE n
}
CALL () {
  UNWIND $saved AS row
  MERGE (n:Wellworn {id: row.id})
  ON CREATE SET n:$(row.label)
  SET n += row.properties
}
CALL () {
  UNWIND $linked AS edge
  MATCH (source:Wellworn {id: edge.source})
  MATCH (target:Wellworn {id: edge.target})
  CREATE (source)-[r:$(edge.type)]->(target)
  SET r = edge.properties
}
