// Templates by id, each with up to $limit of its contexts.
CYPHER 5
UNWIND $ids AS id
MATCH (t:Wellworn {id: id})
RETURN collect([properties(t), COLLECT {
  MATCH (c:Context)
  USING INDEX c:Context(templateId)
  WHERE c.templateId = id
  RETURN properties(c) LIMIT $limit
}])
