// A pattern's templates that a key limited to $subtree may see, those with most evidence first. A null scope stands for all.
CYPHER 5
MATCH (t:Template)
USING INDEX t:Template(patternId)
WHERE t.patternId = $id AND ($scope IS NULL OR t.scope = $scope)
  AND ($subtree = '' OR t.origin + '/' STARTS WITH $subtree + '/')
WITH t ORDER BY t.state = 'CRYSTALLIZED' DESC, t.observations DESC, t.id LIMIT $limit
RETURN collect(properties(t))
