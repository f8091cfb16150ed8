// The sums of these subtrees for a range of days since 1970, as [day, node type, counts].
CYPHER 5
UNWIND $namespaces AS namespace
MATCH (t:Tally)
USING INDEX t:Tally(namespace, day)
WHERE t.namespace = namespace AND $first <= t.day <= $last AND t:Wellworn
RETURN collect([t.day, t.nodeType, t.counts])
