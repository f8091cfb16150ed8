// Clears away the workers that stopped announcing themselves. One may be coming back, so each is tested again under its lock.
CYPHER 5
MATCH (gone:Worker:Wellworn)
WHERE gone.until < timestamp() - 60000
SET gone.locked = true
REMOVE gone.locked
WITH gone WHERE gone.until < timestamp() - 60000
DELETE gone
