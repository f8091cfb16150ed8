// Whether a worker answers from this database, and whether it holds anything that a user stored.
CYPHER 5
RETURN {
  served: EXISTS { MATCH (w:Worker:Wellworn) WHERE w.until > timestamp() },
  filled: EXISTS { MATCH (n:Wellworn) WHERE n.kind <> 'Change' }
}
