// The pipeline runs that started last in these subtrees, newest first, as [counts, fields].
CYPHER 5
UNWIND $namespaces AS namespace
CALL (namespace) {
  MATCH (t:PipelineTally)
  USING INDEX t:PipelineTally(namespace, firstAt)
  WHERE t.namespace = namespace AND $start <= t.firstAt < $end
  RETURN t ORDER BY t.namespace DESC, t.firstAt DESC LIMIT $limit
}
WITH t ORDER BY t.firstAt DESC, t.pipelineRun DESC LIMIT $limit
RETURN collect([t.counts, t {.pipelineRun, .namespace, startedAt: t.firstAt}])
