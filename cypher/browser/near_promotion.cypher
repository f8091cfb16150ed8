// What is near promotion?
// The figures 3, 5, 20 and 0.7 are the default policy's.
CYPHER 5
MATCH (p:PatternTemplate:Wellworn)
WHERE p.state IN ['CANDIDATE', 'VALIDATED'] AND p.observations > 0
WITH p, CASE p.state
  WHEN 'CANDIDATE' THEN [p.unmodifiedProjects / 3.0]
  ELSE [size(p.projects) / 5.0, p.uses / 20.0, p.lower / 0.7]
END AS shares
WITH p, reduce(least = 1.0, share IN shares | CASE WHEN share < least THEN share ELSE least END) AS progress
RETURN p.tenant AS org, p.name AS pattern, p.state AS state, round(progress, 2) AS progress,
  size(p.projects) AS projects, p.uses AS uses, round(p.lower, 2) AS successBound, p.id AS id
ORDER BY progress DESC, uses DESC LIMIT 50
