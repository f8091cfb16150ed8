// The journal entries of a tenant's revisions from $first to $last, as [revision, changed ids, deleted ids].
CYPHER 5
UNWIND range($first, $last) AS revision
MATCH (entry:Wellworn {id: 'journal:' + $tenant + ':' + toString(revision)})
RETURN collect([revision, entry.changed, entry.deleted])
