// Where did this come from?
CYPHER 5
MATCH (:Wellworn {id: $id})-[:DERIVED_FROM|ONCE_DERIVED_FROM|SEEDED_BY|DRAFTED_FROM|DESCENDS_FROM|IMPLEMENTS|DEPENDS_ON*0..]->(n)
WITH DISTINCT n LIMIT 300
WITH collect(n) AS nodes
UNWIND nodes AS n
OPTIONAL MATCH (n)-[edge]->(other) WHERE other IN nodes
RETURN n, edge, other
