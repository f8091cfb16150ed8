import pytest
from graphql import get_introspection_query, parse

from tests.support import ApiError
from tests.sweep import SCHEMA
from wellworn.api.graphql.cost import check_cost
from wellworn.core.errors import TooLarge

NESTED = """query(%s) {
    patterns(namespace: "acme", first: %s) { edges { node { ...Runs } } }
} fragment Runs on Pattern { ... on Pattern { instances(first: %s) { edges { node { id actor } } } } }"""


@pytest.mark.parametrize(
    ("parts", "variables"),
    [
        (("$n: Int", 1000, 1000), {}),
        (("$n: Int!", "$n", "$n"), {"n": 1000}),
        (("$n: Int!", "$n", "$n"), {"n": 1000.0}),
        (("$n: Int! = 1000", "$n", "$n"), {}),
    ],
    ids=["literals", "variables", "whole floats", "defaults"],
)
def test_nested_pages_multiply(parts, variables):
    with pytest.raises(TooLarge, match="4,003,001 fields"):
        check_cost(SCHEMA, parse(NESTED % parts), variables)


def test_one_text_is_weighed_for_each_requests_variables(api):
    query = NESTED % ("$n: Int!", "$n", "$n")
    assert "edges" in api(query, n=1)
    with pytest.raises(ApiError) as error:
        api(query, n=1000)
    assert (error.value.code, error.value.field) == ("TOO_LARGE", "query")


def test_an_unset_variable_counts_as_the_arguments_default():
    pages = "instances(first: $n) { edges { node { pattern { %s } } } }"
    query = "query($n: Int) { pattern(id: 1) { %s } }" % (pages % (pages % (pages % (pages % "id"))))
    check_cost(SCHEMA, parse(query), {"n": 2})
    with pytest.raises(TooLarge):
        check_cost(SCHEMA, parse(query), {})


def test_a_costly_write_stores_nothing(api):
    query = """mutation($r: [RunInput!]!) {
        record(runs: $r) { impl { lineage(limit: 10000) { nodes { id } } } } }"""
    with pytest.raises(ApiError) as error:
        api(query, r=[api.run(api.work(), output=number) for number in range(100)])
    assert error.value.code == "TOO_LARGE"
    assert api("query($n: String!) { impls(namespace: $n) { edges { cursor } } }", n=api.org) == {"edges": []}


def test_fragments_that_double_are_refused_without_being_expanded(api):
    chain = " ".join(f"fragment F{n} on Query {{ ...F{n + 1} ...F{n + 1} }}" for n in range(60))
    with pytest.raises(ApiError) as error:
        api(f"{{ ...F0 }} {chain} fragment F60 on Query {{ __typename }}")
    assert error.value.code == "TOO_LARGE"


def test_introspection_passes(api):
    query = get_introspection_query(specified_by_url=True, input_value_deprecation=True)
    assert api(query)["queryType"]["name"] == "Query"
