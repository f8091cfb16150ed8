// For each node in turn: its spec node, its dependencies and its successor; and the patterns that it supersedes.
CYPHER 5
UNWIND $ids AS id
RETURN collect([
  COLLECT { MATCH (:Wellworn {id: id})-[:IMPLEMENTS|DEPENDS_ON|SUPERSEDED_BY]->(n) RETURN properties(n) ORDER BY n.name },
  COLLECT { MATCH (:Wellworn {id: id})<-[:SUPERSEDED_BY]-(n) RETURN properties(n) ORDER BY n.seq DESC LIMIT $limit }
])
