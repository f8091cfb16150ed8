// The uses of the patterns most used in these subtrees, and of those last used within a range of days.
CYPHER 5
CALL () {
  UNWIND $namespaces AS namespace
  CALL (namespace) {
    MATCH (u:Usage)
    USING INDEX u:Usage(namespace, uses)
    WHERE u.namespace = namespace AND u.uses > 0
    RETURN u ORDER BY u.namespace DESC, u.uses DESC LIMIT $most
  }
  RETURN u ORDER BY u.uses DESC LIMIT $most
  UNION
  UNWIND $namespaces AS namespace
  CALL (namespace) {
    MATCH (u:Usage)
    USING INDEX u:Usage(namespace, lastDay)
    WHERE u.namespace = namespace AND $first <= u.lastDay <= $last
    RETURN u ORDER BY u.namespace DESC, u.lastDay DESC LIMIT $latest
  }
  RETURN u ORDER BY u.lastDay DESC LIMIT $latest
}
RETURN collect(properties(u))
