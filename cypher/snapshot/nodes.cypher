// The first of $page.ids, up to about $page.chars of content, as [id, labels, properties, edges].
// The properties are null if the tenant has no such node. Each edge is [source, type, target, properties], and comes
// with its source, except that those of a recall or an erasure, which may have millions, come with their targets.
CYPHER 5
UNWIND $page.ids AS id
OPTIONAL MATCH (n:Wellworn {id: id})
WITH collect({id: id, node: CASE WHEN n.tenant = $page.tenant THEN n END}) AS found
WITH found, reduce(taken = [0, 0], one IN found | CASE
  WHEN taken[1] < $page.chars THEN [taken[0] + 1, taken[1] + size(coalesce(one.node.content, one.node.program, ''))]
  ELSE taken
END)[0] AS fitting
UNWIND found[..fitting] AS one
WITH one.id AS id, one.node AS n
RETURN collect([id, labels(n), properties(n), CASE WHEN NOT n:Recall|Erasure
  THEN [(n)-[r]->(target:Wellworn) WHERE target.tenant = $page.tenant | [id, type(r), target.id, properties(r)]]
    + [(n)<-[r:RECALLED|ORPHANED]-(job:Wellworn) | [job.id, type(r), id, properties(r)]]
  ELSE [] END])
