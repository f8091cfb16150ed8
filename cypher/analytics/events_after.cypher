// The state changes in each {namespace, seq} from that seq on, oldest first. Below an org, a pattern counts where it has evidence.
CYPHER 5
UNWIND $moved AS top
WITH top, split(top.namespace, '/') AS path
MATCH (e:Event)
USING INDEX e:Event(tenant, seq)
WHERE e.tenant = path[0] AND e.seq >= top.seq
OPTIONAL MATCH (p:Wellworn {id: e.patternId})
WITH e, p, top, path
WHERE size(path) = 1
  OR coalesce(e.namespace + '/' STARTS WITH top.namespace + '/', path[0] + '/' + path[1] IN p.projects)
WITH e, p ORDER BY e.tenant, e.seq
RETURN collect(e {.id, .at, namespace: coalesce(e.namespace, e.tenant), .patternId, name: p.name, .templateId, .was, .state, .reason})
