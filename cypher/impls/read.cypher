// The first of these runs, up to about $chars of content, and whether that left any out.
CYPHER 5
UNWIND $ids AS id
MATCH (i:Wellworn {id: id}) WHERE i.kind = 'Impl'
WITH collect(i) AS runs
WITH runs, reduce(taken = [0, 0], i IN runs | CASE
  WHEN taken[1] < $chars THEN [taken[0] + 1, taken[1] + size(coalesce(i.content, ''))] ELSE taken
END)[0] AS fitting
RETURN [[i IN runs[..fitting] | properties(i)], fitting < size(runs)]
