// For each Wording (a distinct text of accepted work), its latest accepted run within a namespace subtree.
CYPHER 5
UNWIND $ids AS id
CALL (id) {
  MATCH (i:Impl)
  USING INDEX i:Impl(wordingId, admitted)
  WHERE i.wordingId = id AND i.admitted > 0 AND ($subtree = '' OR i.namespace + '/' STARTS WITH $subtree + '/')
  RETURN i ORDER BY i.wordingId DESC, i.admitted DESC LIMIT 1
}
RETURN collect(properties(i))
