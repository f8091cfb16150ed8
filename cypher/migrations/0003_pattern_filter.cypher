// The index of the pattern filter.
CYPHER 5 CREATE INDEX wellworn_pattern_filter IF NOT EXISTS FOR (n:PatternTemplate) ON (n.tenant, n.nodeType, n.layer, n.id);
