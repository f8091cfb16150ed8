// Redeems a sign-in ticket. Incrementing `uses` locks the node, so only one of two concurrent requests succeeds.
CYPHER 5
MATCH (t:Ticket:Wellworn {id: $id})
SET t.uses = coalesce(t.uses, 0) + 1
WITH t, t.sealed AS sealed, t.uses = 1 AND t.until > $now AS good
REMOVE t.sealed
RETURN CASE WHEN good THEN sealed END
