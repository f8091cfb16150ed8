// One page of a template's accepted runs, in the order of their acceptance.
CYPHER 5
MATCH (i:Impl)
USING INDEX i:Impl(templateId, admitted)
WHERE i.templateId = $id AND $after < i.admitted <= $until
WITH i ORDER BY i.templateId, i.admitted LIMIT $limit
RETURN collect(properties(i))
