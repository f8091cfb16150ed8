// Whether a run of this node type and scope, recorded after $since, has been judged.
CYPHER 5
RETURN EXISTS {
  MATCH (run:Impl)
  USING INDEX run:Impl(tenant, seq)
  WHERE run.tenant = $tenant AND run.seq > $since AND run.nodeType = $nodeType AND run.standing <> 'UNJUDGED'
    AND run.namespace + '/' STARTS WITH $scope + '/'
}
