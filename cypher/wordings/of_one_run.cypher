// The wordings of some runs that no other run has.
CYPHER 5
UNWIND $ids AS id
MATCH (run:Wellworn {id: id})
MATCH (w:Wellworn {id: run.wordingId})
WHERE w.runs = 1
RETURN collect(w.id)
