// Indexes for the predictor's examples and the pattern filter, and an Upgrade for each org, which a worker then
// carries out: see graph/pipeline/upgrade.py. Every org that has been written to has a Review.
CYPHER 5 CREATE INDEX wellworn_example_order IF NOT EXISTS FOR (n:Example) ON (n.measurementId, n.seq);
CYPHER 5 CREATE INDEX wellworn_example_model IF NOT EXISTS FOR (n:Example) ON (n.embeddedBy);
CYPHER 5 CREATE INDEX wellworn_pattern_filter IF NOT EXISTS FOR (n:PatternTemplate) ON (n.tenant, n.nodeType, n.layer, n.id);
CYPHER 5
// The format is read under the instance's lock, or a slow server could begin an upgrade that another had finished.
MATCH (instance:Wellworn {id: 'instance'})
SET instance.locked = true
REMOVE instance.locked
WITH instance WHERE instance.format = 1
MATCH (review:Review:Wellworn)
MERGE (upgrade:Wellworn {id: 'upgrade:' + review.tenant})
ON CREATE SET upgrade:Upgrade, upgrade.kind = 'Upgrade', upgrade.tenant = review.tenant,
  upgrade.stages = ['PatternTemplate', 'Template', 'Context', 'Event', 'Trust', 'runs', 'rebuild'],
  upgrade.cursor = 0, upgrade.pending = true;
