// The format version and the signing secret, or null in a database that Wellworn has not used.
CYPHER 5
OPTIONAL MATCH (i:Wellworn {id: 'instance'})
RETURN i {.format, .secret}
