// Indexes for the predictor's examples, and a note for each org that its runs are to be counted again:
// format 1 took an accepted draft for evidence. Every org that has stored a run has a Review.
CYPHER 5 CREATE INDEX wellworn_example_order IF NOT EXISTS FOR (n:Example) ON (n.measurementId, n.seq);
CYPHER 5 CREATE INDEX wellworn_example_model IF NOT EXISTS FOR (n:Example) ON (n.embeddedBy);
CYPHER 5
MATCH (:Wellworn {id: 'instance', format: 1})
MATCH (review:Review:Wellworn)
MERGE (upgrade:Wellworn {id: 'upgrade:' + review.tenant})
ON CREATE SET upgrade:Upgrade, upgrade.kind = 'Upgrade', upgrade.tenant = review.tenant,
  upgrade.stages = ['runs', 'rebuild'], upgrade.cursor = 0, upgrade.pending = true;
