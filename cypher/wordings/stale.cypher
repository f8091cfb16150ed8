// Wordings that have no vector from the current model.
CYPHER 5
CALL () {
  MATCH (w:Wording) USING INDEX w:Wording(embeddedBy) WHERE w.embeddedBy < $model RETURN w LIMIT $limit
  UNION ALL
  MATCH (w:Wording) USING INDEX w:Wording(embeddedBy) WHERE w.embeddedBy > $model RETURN w LIMIT $limit
}
RETURN collect(properties(w))
