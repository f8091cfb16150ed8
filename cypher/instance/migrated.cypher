// Notes that a migration is complete. The first also stores the signing secret.
CYPHER 5
MERGE (i:Wellworn {id: 'instance'})
ON CREATE SET i:Instance, i.tenant = '', i.secret = $secret, i.format = $format
SET i.format = CASE WHEN i.format > $format THEN i.format ELSE $format END
