// The orgs whose upgrade to this format is unfinished, as [tenant, id of the Upgrade node].
CYPHER 5
MATCH (n:Wellworn)
USING INDEX n:Wellworn(pending)
WHERE n.pending = true AND n.kind = 'Upgrade'
RETURN collect([n.tenant, n.id])
