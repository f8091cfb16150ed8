// Every node of ours carries the label Wellworn, and only that label is constrained,
// so other data in the same database may use any label and any id.
CYPHER 5 CREATE CONSTRAINT wellworn_id IF NOT EXISTS FOR (n:Wellworn) REQUIRE n.id IS UNIQUE;
CYPHER 5 CREATE INDEX wellworn_part IF NOT EXISTS FOR (n:Wellworn) ON (n.part, n.id);
CYPHER 5 CREATE INDEX wellworn_pending IF NOT EXISTS FOR (n:Wellworn) ON (n.pending);
CYPHER 5 CREATE INDEX wellworn_impl_order IF NOT EXISTS FOR (n:Impl) ON (n.tenant, n.seq);
CYPHER 5 CREATE INDEX wellworn_impl_thread IF NOT EXISTS FOR (n:Impl) ON (n.namespace, n.thread);
CYPHER 5 CREATE INDEX wellworn_impl_pattern IF NOT EXISTS FOR (n:Impl) ON (n.patternId, n.admitted);
CYPHER 5 CREATE INDEX wellworn_impl_abandoned IF NOT EXISTS FOR (n:Impl) ON (n.abandonedId, n.admitted);
CYPHER 5 CREATE INDEX wellworn_impl_template IF NOT EXISTS FOR (n:Impl) ON (n.templateId, n.admitted);
CYPHER 5 CREATE INDEX wellworn_impl_boundary IF NOT EXISTS FOR (n:Impl) ON (n.boundaryId, n.admitted);
CYPHER 5 CREATE INDEX wellworn_impl_wording IF NOT EXISTS FOR (n:Impl) ON (n.wordingId, n.admitted);
CYPHER 5 CREATE INDEX wellworn_pattern_order IF NOT EXISTS FOR (n:PatternTemplate) ON (n.tenant, n.seq);
CYPHER 5 CREATE INDEX wellworn_pattern_lower IF NOT EXISTS FOR (n:PatternTemplate) ON (n.field, n.lower);
CYPHER 5 CREATE INDEX wellworn_pattern_upper IF NOT EXISTS FOR (n:PatternTemplate) ON (n.field, n.upper);
CYPHER 5 CREATE INDEX wellworn_template_order IF NOT EXISTS FOR (n:Template) ON (n.tenant, n.seq);
CYPHER 5 CREATE INDEX wellworn_template_pattern IF NOT EXISTS FOR (n:Template) ON (n.patternId);
CYPHER 5 CREATE INDEX wellworn_template_trust IF NOT EXISTS FOR (n:Template) ON (n.trustId, n.observations);
CYPHER 5 CREATE INDEX wellworn_context_template IF NOT EXISTS FOR (n:Context) ON (n.templateId);
CYPHER 5 CREATE INDEX wellworn_wording_model IF NOT EXISTS FOR (n:Wording) ON (n.embeddedBy);
CYPHER 5 CREATE INDEX wellworn_event_order IF NOT EXISTS FOR (n:Event) ON (n.tenant, n.seq);
CYPHER 5 CREATE INDEX wellworn_event_pattern IF NOT EXISTS FOR (n:Event) ON (n.patternId, n.seq);
CYPHER 5 CREATE INDEX wellworn_event_time IF NOT EXISTS FOR (n:Event) ON (n.tenant, n.at);
CYPHER 5 CREATE INDEX wellworn_template_state IF NOT EXISTS FOR (n:Template) ON (n.tenant, n.state, n.observations);
CYPHER 5 CREATE INDEX wellworn_total_namespace IF NOT EXISTS FOR (n:Total) ON (n.namespace);
CYPHER 5 CREATE INDEX wellworn_tally_days IF NOT EXISTS FOR (n:Tally) ON (n.namespace, n.day);
CYPHER 5 CREATE INDEX wellworn_pipeline_start IF NOT EXISTS FOR (n:PipelineTally) ON (n.namespace, n.firstAt);
CYPHER 5 CREATE INDEX wellworn_usage_most IF NOT EXISTS FOR (n:Usage) ON (n.namespace, n.uses);
CYPHER 5 CREATE INDEX wellworn_usage_latest IF NOT EXISTS FOR (n:Usage) ON (n.namespace, n.lastDay);
