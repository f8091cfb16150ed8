// The format version, the signing secret and any unfinished restore, or null in a database that Wellworn has not used.
CYPHER 5
OPTIONAL MATCH (i:Wellworn {id: 'instance'})
RETURN properties(i)
