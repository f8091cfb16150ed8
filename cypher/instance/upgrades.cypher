// The orgs whose runs have yet to be counted under this format, as [tenant, id of the note].
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(pending)
WHERE n.pending = true AND n.kind = 'Upgrade'
RETURN collect([n.tenant, n.id])
