"""The limits at their edges, on a server process under a memory cap. `bench.memory` has the slower shapes."""

import json
import sys

import pytest

from bench import largest
from bench.memory import BUDGET, bundle_requests, measured_server, requests
from wellworn.core import limits

linux = pytest.mark.skipif(sys.platform != "linux", reason="Memory is capped and read as Linux does it.")


@pytest.fixture(scope="module")
def server(neo4j):
    database = {"NEO4J_URI": neo4j.uri, "NEO4J_USERNAME": neo4j.username, "NEO4J_PASSWORD": neo4j.password}
    with measured_server(database) as running:
        yield running


@linux
@pytest.mark.parametrize(
    ("shape", "fields"),
    [
        ("integers, input", ["record", "match"]),
        ("deep nest, result", ["recordJson", "matchJson"]),
        ("dense copies", ["recordJson"]),
        ("long key in many holes", ["recordJson"]),
        ("long text", ["record", "matchMany"]),
        ("long name in a scaffold", ["recordJson", "recordJson", "matchJson"]),
        ("large value in many holes", ["recordJson", "recordJson", "matchJson"]),
        ("large value in many items", ["recordJson", "recordJson"]),
        ("JSON in a message", ["matchJson"]),
        ("names in a prompt", ["matchJson"]),
        ("many steps", ["recordJson"]),
    ],
)
def test_input_at_a_limit_is_handled_within_the_budget(server, shape, fields):
    for request in requests(shape, fields):
        assert server.send(*request) is None
    assert server.peak() < BUDGET


@linux
def test_a_large_draft_for_every_work_of_a_batch_is_refused_within_the_budget(server):
    taught, _, asked = requests("large draft for a batch", ["recordJson", "recordJson", "matchJson"])
    assert server.send(*taught) is None
    assert "The answer would be larger" in server.send(*asked)
    assert server.peak() < BUDGET


@linux
@pytest.mark.parametrize("field", ["match", "matchMany", "matchJson", "record", "recordJson"])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        pytest.param(lambda: [0] * 700_000, "more than 500,000 values", id="values"),
        pytest.param(lambda: "x" * limits.RUN_CHARS, "more than 8,388,608 characters", id="characters"),
        pytest.param(lambda: {"k" * 2**16: [0] * 2**10}, "Use shorter keys", id="paths"),
    ],
)
def test_input_past_a_limit_is_refused_with_its_cause(server, field, make, cause):
    run = largest.run("acme/shop", {"input": make()})
    item = run if field.startswith("record") else run["work"]
    assert cause in server.send(field, {"v": item if field == "match" else [item]})


@linux
@pytest.mark.parametrize(
    ("work", "fields", "named"),
    [
        ({"text": "x" * (limits.TEXT_CHARS + 1)}, {}, "work.text"),
        ({"layer": "x" * (limits.NAME_CHARS + 1)}, {}, "work.layer"),
        ({"input": json.loads("[" * 65 + "]" * 65)}, {}, "work.input"),
        ({"steps": [{"op": "a"}] * (limits.STEPS + 1)}, {}, "work.steps"),
        ({}, {"steps": [{"op": "a"}] * (limits.STEPS + 1)}, "steps"),
        ({}, {"files": [{"path": "a", "content": ""}] * (limits.FILES + 1)}, "files"),
        ({}, {"files": [{"path": "a", "content": "x" * (limits.FILE_CHARS + 1)}]}, "files[0].content"),
        ({}, {"dependencies": ["a"] * (limits.LIST_ITEMS + 1)}, "dependencies"),
    ],
)
def test_one_past_the_limit_of_a_field_is_too_large(server, work, fields, named):
    answer = server.post("recordJson", {"v": [largest.run("acme/shop", work, **fields)]}).json()
    assert answer["errors"][0]["extensions"] == {"code": "TOO_LARGE", "field": f"runs[0].{named}"}


@linux
def test_a_batch_of_too_many_model_calls_is_told_how_many_runs_fit(server):
    assert "Send at most 77 such runs" in server.send("recordJson", {"v": largest.threads_of(100, "a/b", 0)})


@linux
def test_a_bundle_of_too_many_values_is_refused(server):
    *_, last = (server.send(*request) for request in bundle_requests(server, limits.BUNDLE_VALUES + 200))
    assert last == "bundle: holds more than 1,000,000 values"


def test_a_stored_run_at_the_former_limits_is_read_whole(api, cypher):
    impl_id = api.record(api.work(input=1), output="ok")["impl"]["id"]
    ((content,),) = cypher("MATCH (i:Wellworn {id: $id}) RETURN i.content", id=impl_id)
    run = json.loads(content)
    run["work"]["input"], run["output"] = [0] * 1_999_900, "a," * 14_000_000
    cypher("MATCH (i:Wellworn {id: $id}) SET i.content = $content", id=impl_id, content=json.dumps(run))
    query = "query($n: String!) { impls(namespace: $n) { edges { node { work output } } } }"
    (edge,) = api(query, n=api.org)["edges"]
    assert (edge["node"]["work"]["input"], edge["node"]["output"]) == (run["work"]["input"], run["output"])
