// The version of Neo4j.
CYPHER 5
CALL dbms.components() YIELD name, versions
WHERE name = 'Neo4j Kernel'
RETURN versions[0]
