"""The graph's node types, as Python objects called rows.

Every node has the label Wellworn, a unique `id` and its `tenant`. Beside the lineage edges, a run is
EVIDENCE_FOR a Template and JUDGED_BY an Evaluator (with `accepted` and `conclusive`). TEMPLATE_OF,
EVENT_OF, CONTEXT_OF and EXAMPLE_OF lead from those nodes to what they belong to. A shared pattern is
DERIVED_FROM an Origin. cypher/patterns/filter.cypher shows how to filter patterns in Neo4j Browser.
"""
