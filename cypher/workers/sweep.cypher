// Deletes workers whose registration expired over a minute ago. Each is checked again under its lock, in case it just
// renewed.
CYPHER 5
MATCH (gone:Worker:Wellworn)
WHERE gone.until < timestamp() - 60000
SET gone.locked = true
REMOVE gone.locked
WITH gone WHERE gone.until < timestamp() - 60000
DELETE gone
