// What lies around it?
CYPHER 5
MATCH (start:Wellworn {id: $id})
CALL (start) {
  MATCH path = (start)-->() RETURN path LIMIT 50
  UNION ALL
  MATCH path = (start)<-[:TEMPLATE_OF|EVENT_OF]-() RETURN path LIMIT 50
  UNION ALL
  MATCH path = (start)<-[:!TEMPLATE_OF&!EVENT_OF]-() RETURN path LIMIT 100
}
RETURN path
