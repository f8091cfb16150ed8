"""A planned operation answers as graphql-core's executor does."""

import json

import pytest
from graphql import graphql

from tests.support import ACCEPT, greeting
from wellworn.api import plans
from wellworn.api.context import Context
from wellworn.api.direct import Resolved
from wellworn.api.schema import schema
from wellworn.graph.access import ADMIN_KEY, Caller
from wellworn.graph.store import Store
from wellworn.graph.upkeep import running

SELECTIONS = [
    "id zone level reason audit lacking",
    "__typename kind: zone zone zone pattern { __typename id state foundedAt signature }",
    "...Offer ... on Decision { zone } ... { level }",
    "patternSeed { score trial constraints { path type value passed } pattern { id } } precedents { id }",
    "replay { output } drafts { id complete output steps { op } files { path } }",
]
OFFER = " fragment Offer on Decision { drafts { patternId observations } }"


@pytest.fixture(scope="module")
async def worker(settings, embedder):
    async with running(Store(settings, embedder=embedder)) as store:
        yield store


def context_of(worker):
    return Context(Caller(worker, ADMIN_KEY))


async def by_graphql_core(worker, query, variables):
    return await graphql(schema._schema, query, context_value=context_of(worker), variable_values=variables)


@pytest.fixture
def work(api):
    api.set_policy(preset="solo")
    api.teach(greeting(api, number) for number in range(3))
    return greeting(api, 9)[0]


@pytest.mark.parametrize("selection", SELECTIONS)
async def test_a_plan_reads_what_the_executor_does(worker, work, selection):
    query = f"query($w: WorkInput!) {{ found: match(work: $w) {{ {selection} }} }}"
    query += OFFER * ("...Offer" in selection)
    planned = await plans.answer({"query": query, "variables": {"w": work}}, context_of(worker))
    assert json.dumps(planned) == json.dumps((await by_graphql_core(worker, query, {"w": work})).data)


@pytest.mark.parametrize(
    ("declared", "given", "planned"),
    [
        ("Mode", {}, True),
        ("Mode = DEVELOPMENT", {}, True),
        ("Mode!", {"m": "DEVELOPMENT"}, True),
        ("Mode", {"m": None}, False),
        ("Mode!", {}, False),
        ("Mode!", {"m": "development"}, False),
    ],
)
async def test_variables_and_defaults_reach_the_resolver_alike(api, worker, declared, given, planned):
    api.teach([greeting(api, 0)])
    query = (
        f"query($w: WorkInput!, $m: {declared}) {{ match(work: $w, mode: $m) {{ patternSeed {{ score }} }} }}"
    )
    variables = {"w": greeting(api, 1)[0], **given}
    expected = await by_graphql_core(worker, query, variables)
    assert await plans.answer({"query": query, "variables": variables}, context_of(worker)) == expected.data
    assert (expected.errors is None) == planned


@pytest.mark.parametrize(
    "change",
    [
        {"nodeType": 7},
        {"nodeType": None},
        {"layer": None},
        {"unknown": 1},
        {"dial": "0.5"},
        {"primitive": "call"},
        {"dependencies": [None]},
        {"dependencies": "one@1"},
        {"steps": [{}]},
        {"steps": {"op": "look"}},
    ],
)
async def test_a_variable_that_is_wrong_or_unusual_is_left_to_the_executor(api, worker, change):
    asked = {"query": "query($w: WorkInput!) { match(work: $w) { zone } }"}
    assert await plans.answer(asked | {"variables": {"w": api.work()}}, context_of(worker))
    assert await plans.answer(asked | {"variables": {"w": api.work() | change}}, context_of(worker)) is None


async def test_a_mutation_that_the_plan_cannot_finish_runs_once(api, worker):
    query = "mutation($r: [RunInput!]!) { record(runs: $r) { duplicate impl { seededBy { id } } } }"
    asked = {"query": query, "variables": {"r": [api.run(api.work(), verdict=ACCEPT)]}}
    assert isinstance(await plans.answer(asked, context_of(worker)), Resolved)
    assert [recorded["duplicate"] for recorded in api(query, r=[api.run(api.work())])] == [False]


def test_a_resolver_s_error_has_its_path_and_code(api):
    query = "query($w: WorkInput!) { found: match(work: $w) { zone } }"
    answer = api.post(json.dumps({"query": query, "variables": {"w": api.work("")}})).json()
    (error,) = answer["errors"]
    assert (answer["data"], error["path"], error["extensions"]["code"]) == (None, ["found"], "BAD_INPUT")


def test_a_variable_within_a_literal_is_read(api):
    query = 'query($n: String!) { match(work: {namespace: $n, nodeType: "task"}) { zone } }'
    assert api(query, n=api.namespace("shop")) == {"zone": "CREATE"}
