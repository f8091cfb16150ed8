// Indexes for the predictor's examples and the pattern filter, and an Upgrade for each org, which a worker then
// carries out: see graph/pipeline/upgrade.py. Every org that has been written to has a Review.
CYPHER 5 CREATE INDEX wellworn_example_order IF NOT EXISTS FOR (n:Example) ON (n.measurementId, n.seq);
CYPHER 5 CREATE INDEX wellworn_example_model IF NOT EXISTS FOR (n:Example) ON (n.embeddedBy);
CYPHER 5
MATCH (:Wellworn {id: 'instance', format: 1})
MATCH (review:Review:Wellworn)
MERGE (upgrade:Wellworn {id: 'upgrade:' + review.tenant})
ON CREATE SET upgrade:Upgrade, upgrade.kind = 'Upgrade', upgrade.tenant = review.tenant,
  upgrade.stages = ['PatternTemplate', 'Template', 'Context', 'Event', 'Trust', 'runs', 'rebuild'],
  upgrade.cursor = 0, upgrade.pending = true;
