// The names of Wellworn's indexes.
CYPHER 5
SHOW INDEXES YIELD name
WHERE name STARTS WITH 'wellworn_'
RETURN collect(name)
