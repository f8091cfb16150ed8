// Compare-and-set of the restore in progress, under the instance's lock.
// If it is $expected (null for none), sets it to $replacement and returns true.
CYPHER 5
MATCH (i:Wellworn {id: 'instance'})
SET i.locked = true
REMOVE i.locked
WITH i WHERE coalesce(i.restoring, '') = coalesce($expected, '')
SET i += $properties, i.restoring = $replacement
RETURN true
