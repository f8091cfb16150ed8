import pytest
from neo4j import GraphDatabase

from tests.lineage_support import EXTRA, build, erase, family, ids, lineage
from tests.support import REJECT, Api, ApiError
from wellworn import cypher as queries


def relations(found):
    return {node["id"]: node["relation"] for node in found["nodes"]}


def test_descendants_and_ancestors_come_with_their_edges(api):
    kin = family(api)
    down = lineage(api, kin.founder, "direction: DESCENDANTS")
    assert {node["id"]: node["depth"] for node in down["nodes"]} == {
        kin.founder: 0,
        kin.pattern: 1,
        kin.child: 2,
        kin.rebel: 2,
        kin.second: 3,
    }
    assert {"source": kin.second, "target": kin.rebel, "type": "DERIVED_FROM"} in down["edges"]
    assert {"source": kin.child, "target": kin.pattern, "type": "SEEDED_BY"} in down["edges"]
    assert not down["truncated"]
    up = lineage(api, kin.second, "direction: ANCESTORS")
    assert {kin.rebel, kin.pattern, kin.founder} < ids(up) and kin.child not in ids(up)
    assert {n["label"] for n in up["nodes"] if n["kind"] in ("SpecNode", "Dependency")} == {
        "Ticket",
        "Invoice",
        "gen@1",
    }


def test_a_run_that_only_joined_is_shown_beside_its_pattern_and_descends_from_nothing(api):
    founder, pattern = build(api, "Invoice")
    joined, _ = build(api, "Order")
    assert relations(lineage(api, pattern))[joined] == "INSTANCE"
    assert relations(lineage(api, joined))[pattern] == "PATTERN"
    assert founder not in ids(lineage(api, joined))
    assert joined not in ids(lineage(api, founder))


@pytest.mark.parametrize(
    ("arguments", "count", "truncated"),
    [
        ("limit: 5", 5, False),
        ("limit: 4", 4, True),
        ("depth: 3", 5, False),
        ("depth: 2", 4, True),
        ("depth: 0", 1, True),
    ],
)
def test_truncated_says_whether_anything_was_left_out(api, arguments, count, truncated):
    found = lineage(api, family(api).founder, f"direction: DESCENDANTS {arguments}")
    assert (len(found["nodes"]), found["truncated"]) == (count, truncated)
    assert all({edge["source"], edge["target"]} <= ids(found) for edge in found["edges"])


def test_a_kind_filter_walks_through_the_other_kinds(api):
    kin = family(api)
    found = lineage(api, kin.founder, 'kinds: ["pattern"] limit: 2')
    assert (ids(found), found["truncated"]) == ({kin.pattern, kin.second}, False)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("depth: -1", "BAD_INPUT"),
        ("limit: 0", "BAD_INPUT"),
        ("limit: 10001", "TOO_LARGE"),
        ('kinds: ["Key"]', "BAD_INPUT"),
    ],
)
def test_bad_arguments_are_named(api, arguments, code):
    with pytest.raises(ApiError) as raised:
        lineage(api, "any", arguments)
    assert (raised.value.code, raised.value.field) == (code, arguments.partition(":")[0])


def test_a_projects_key_meets_no_trace_of_another_project(api):
    kin = family(api)
    found = lineage(api.with_key("shop"), kin.founder, "direction: DESCENDANTS limit: 3")
    assert (ids(found), found["truncated"]) == ({kin.founder, kin.pattern, kin.child}, False)
    found = lineage(api.with_key("desk"), kin.rebel, "direction: ANCESTORS")
    assert {node["label"] for node in found["nodes"] if node["kind"] != "PatternTemplate"} == {"Ticket"}


def test_a_pattern_that_a_project_keeps_to_itself_is_in_no_other_projects_walk(api):
    kin = family(api)
    api.set_policy("desk", shareStructure=False)
    _, private = build(api, "Crate", "desk", extra=EXTRA)
    erase(api, kin.rebel)  # The two patterns are now tied directly.
    assert private in ids(lineage(api, kin.pattern))
    assert private not in ids(lineage(api.with_key("shop"), kin.pattern))


def test_an_unknown_id_and_one_out_of_sight_answer_alike(api, url, org):
    kin, errors = family(api), set()
    stranger = Api(url, f"{org}x").with_key()
    for caller, node_id in [
        (stranger, kin.pattern),
        (api.with_key("desk"), kin.founder),
        (api, "x"),
        (api, "instance"),
    ]:
        with pytest.raises(ApiError) as raised:
            lineage(caller, node_id)
        errors.add((raised.value.code, str(raised.value)))
    assert [code for code, _ in errors] == ["NOT_FOUND"]


def test_a_rejected_founder_keeps_its_descendants(api):
    kin = family(api)
    api.judge(kin.founder, REJECT)
    assert {kin.pattern, kin.rebel, kin.second} < ids(lineage(api, kin.founder, "direction: DESCENDANTS"))


def test_supersession_is_followed_both_ways(api, cypher):
    kin = family(api)
    cypher(
        "MATCH (a:Wellworn {id: $a}), (b:Wellworn {id: $b}) CREATE (b)-[:SUPERSEDED_BY]->(a)",
        a=kin.pattern,
        b=kin.second,
    )
    assert relations(lineage(api, kin.second, "direction: DESCENDANTS"))[kin.pattern] == "SUCCESSOR"
    assert relations(lineage(api, kin.pattern, "direction: ANCESTORS"))[kin.second] == "PREDECESSOR"
    assert api.pattern(kin.second, "supersededBy { id supersedes { id } }") == {
        "supersededBy": {"id": kin.pattern, "supersedes": [{"id": kin.second}]}
    }


def test_forty_stacked_diamonds_are_walked_node_by_node(api, cypher, org):
    _, top = build(api, "Invoice")
    cypher(
        """UNWIND range(1, 40) AS level
        CALL (level) {
          MATCH (above:Wellworn {id: CASE level WHEN 1 THEN $top ELSE $org + (level - 1) END})
          CREATE (below:Wellworn {id: $org + level, tenant: $org, kind: 'PatternTemplate', name: 'below'})
          FOREACH (side IN ['left', 'right'] | CREATE (below)-[:DERIVED_FROM]->
            (:Wellworn {id: $org + level + side, tenant: $org, kind: 'Impl', name: side})-[:SEEDED_BY]->(above))
        }""",
        top=top,
        org=org,
    )
    found = lineage(api, top, "direction: DESCENDANTS depth: 200")
    assert (len(found["nodes"]), len(found["edges"]), found["nodes"][-1]["depth"]) == (121, 160, 80)


@pytest.mark.parametrize(
    ("name", "walks"),
    [("lineage/walk", 4), ("recall/survey", 1), ("browser/origins", 1), ("browser/descendants", 1)],
)
def test_every_walk_is_planned_breadth_first_with_pruning(neo4j, name, walks):
    def operators(plan):
        return [
            plan["operatorType"],
            *(found for child in plan.get("children", []) for found in operators(child)),
        ]

    login = (neo4j.username, neo4j.password)
    with GraphDatabase.driver(
        neo4j.uri, auth=login, telemetry_disabled=True, notifications_min_severity="OFF"
    ) as driver:
        plan = driver.execute_query(queries.load(name).replace("CYPHER 5", "CYPHER 5 EXPLAIN")).summary.plan
    expansions = [operator for operator in operators(plan) if "VarLength" in operator or "Repeat" in operator]
    assert len(expansions) == walks and all("Pruning,BFS" in operator for operator in expansions)


@pytest.mark.parametrize("few", [1, 100])
def test_nested_fields_page_and_keep_to_the_key(api, monkeypatch, few):
    monkeypatch.setattr("wellworn.graph.operations.lineage._FEW_RUNS", few)
    kin = family(api)
    page = "edges { node { id } } pageInfo { hasNextPage endCursor }"
    first = api.pattern(kin.pattern, f"seeded(first: 1) {{ {page} }}")["seeded"]
    rest = api.pattern(kin.pattern, f'seeded(after: "{first["pageInfo"]["endCursor"]}") {{ {page} }}')[
        "seeded"
    ]
    assert [edge["node"]["id"] for edge in first["edges"] + rest["edges"]] == [kin.rebel, kin.child]
    own = api.with_key("shop").pattern(kin.pattern, f"seeded {{ {page} }}")["seeded"]
    assert own["edges"] == [{"node": {"id": kin.child}}]
    run = api.impl(
        kin.founder,
        """specNode { key } dependsOn { name impls { edges { node { id } } } }
        lineage(direction: DESCENDANTS, depth: 1) { nodes { __typename name: label pattern { observations } } }""",
    )
    assert run["specNode"] == {"key": "Invoice"}
    assert run["dependsOn"] == [{"name": "gen@1", "impls": {"edges": [{"node": {"id": kin.founder}}]}}]
    assert [node["pattern"] for node in run["lineage"]["nodes"]] == [None, {"observations": 2}]


def test_aliases_fragments_and_skips_hold_in_a_flat_list(api):
    founder, _ = build(api, "Invoice")
    query = """query($i: ID!) { lineage(id: $i, depth: 0) { nodes { a: id ...F depth @skip(if: true) } } }
        fragment F on LineageNode { relation }"""
    assert api(query, i=founder)["nodes"] == [{"a": founder, "relation": "SELF"}]


def test_spec_nodes_and_dependencies_are_found_within_a_namespace(api):
    kin = family(api)

    def find(field, project, arguments=""):
        page = "edges { cursor node { id name } }"
        query = f"query($n: String!) {{ {field}(namespace: $n {arguments}) {{ {page} }} }}"
        return api(query, n=api.namespace(project))["edges"]

    (first,) = find("specNodes", "shop", "first: 1")
    (second,) = find("specNodes", "shop", f'after: "{first["cursor"]}"')
    assert {first["node"]["name"], second["node"]["name"]} == {"Invoice", "Order"}
    (ticket,) = find("specNodes", "", 'search: "ICK"')
    assert kin.second in ids(lineage(api, ticket["node"]["id"]))
    assert find("dependencies", "desk") == []
    (generator,) = find("dependencies", "", 'name: "gen@1"')
    assert kin.rebel in ids(lineage(api, generator["node"]["id"]))
