// The contexts in which a template was seen.
CYPHER 5
MATCH (c:Context)
USING INDEX c:Context(templateId)
WHERE c.templateId = $id
RETURN collect(properties(c))
