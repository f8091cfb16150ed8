// Takes the instance's lock. If the restore under way is $was (null for none), it becomes $now, and this returns true.
CYPHER 5
MATCH (i:Wellworn {id: 'instance'})
SET i.locked = true
REMOVE i.locked
WITH i WHERE coalesce(i.restoring, '') = coalesce($was, '')
SET i += $properties, i.restoring = $now
RETURN true
