// Wordings and examples that have no vector from the current model.
CYPHER 5
CALL () {
  MATCH (n:Wording) USING INDEX n:Wording(embeddedBy) WHERE n.embeddedBy < $model RETURN n LIMIT $limit
  UNION ALL
  MATCH (n:Wording) USING INDEX n:Wording(embeddedBy) WHERE n.embeddedBy > $model RETURN n LIMIT $limit
  UNION ALL
  MATCH (n:Example) USING INDEX n:Example(embeddedBy) WHERE n.embeddedBy < $model RETURN n LIMIT $limit
  UNION ALL
  MATCH (n:Example) USING INDEX n:Example(embeddedBy) WHERE n.embeddedBy > $model RETURN n LIMIT $limit
}
WITH n WHERE n:Wellworn
RETURN collect(properties(n))
