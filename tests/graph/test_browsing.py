"""The graph as a person in Neo4j Browser meets it."""

import pytest

from tests.lineage_support import crystallize, erase
from tests.support import REJECT, differences, service
from wellworn import cypher as queries


def test_a_pattern_leads_to_its_templates_history_evidence_and_verdicts(api, cypher):
    _, recorded = crystallize(api)
    api.judge(recorded[1]["impl"]["id"], REJECT | {"evaluator": "person"})
    pattern = "MATCH (p:PatternTemplate {id: $id})"

    def found(rest):
        return cypher(f"{pattern}{rest}", id=recorded[0]["pattern"]["id"])

    assert found("<-[:TEMPLATE_OF]-(:Template)<-[:EVIDENCE_FOR]-(i:Impl) RETURN count(i)") == [
        [len(recorded) - 1]
    ]
    assert ["CRYSTALLIZED"] in found("<-[:EVENT_OF]-(e:Event)-[:EVENT_OF]->(:Template) RETURN e.state")
    rejections = (
        "MATCH (i:Impl {tenant: $org})-[:JUDGED_BY {accepted: false}]->(e:Evaluator) RETURN i.id, e.name"
    )
    assert cypher(rejections, org=api.org) == [[recorded[1]["impl"]["id"], "person"]]
    assert differences(api) == []

    erase(api, recorded[1]["impl"]["id"])
    assert cypher("MATCH (e:Evaluator {tenant: $org}) RETURN e.name", org=api.org) == [["checker"]]


def test_what_people_filter_on_is_a_native_property(api, cypher):
    work, code = service(api, "Invoice")
    api.record(work, **code, steps=[{"op": "lint"}], usage={"inputTokens": 9, "cost": 0.25})
    run = "MATCH (i:Impl {tenant: $org})-[:INSTANCE_OF]->(p) RETURN "
    assert cypher(run + "i.language, i.paths, i.operations, i.inputTokens, i.cost", org=api.org) == [
        ["python", ["invoice_service.py"], ["lint"], 9, 0.25]
    ]
    assert cypher(run + "p.language, p.conventionList, p.name", org=api.org) == [
        ["python", ["language=python"], "service: *Service (get, create, update, delete)"]
    ]


def test_a_caption_says_what_a_pattern_does_and_holds_no_content(api, cypher):
    api.record(api.work(text="Where is it?"), steps=[{"op": "get_order", "result": 1}], output="In Oslo")
    captions = "MATCH (t:Template {tenant: $org})-[:TEMPLATE_OF]->(p) RETURN p.name, t.name"
    assert cypher(captions, org=api.org) == [["task: get_order → text", "get_order → In Oslo"]]


@pytest.mark.parametrize(
    ("states", "count"), [(["VALIDATED", "PROMOTED"], 1), (["CANDIDATE", "VALIDATED"], 2)]
)
def test_the_filter_selects_the_candidates_by_itself(api, cypher, states, count):
    for project, entity in (("a", "Cat"), ("b", "Dog"), ("c", "Hen")):
        work, code = service(api, entity, project)
        api.record(work, **code)
    api.record(work, files=[{"path": "other.py", "content": "def other(): ..."}])
    api.record(work | {"layer": "tests"}, **code)
    where = {"tenant": api.org, "nodeType": "service", "layer": "default", "after": "", "limit": 100}
    ((candidates,),) = cypher(queries.load("patterns/filter"), states=states, **where)
    assert len(candidates) == count
    assert api.match(service(api, "Owl", "d")[0])["pattern"]["id"] in {one["id"] for one in candidates}
