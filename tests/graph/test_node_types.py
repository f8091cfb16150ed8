import pytest

from tests.support import REJECT, Api, ApiError
from wellworn import Client


def listed(api, project="shop"):
    found = Client(api.url, api.key).node_types(api.namespace(project))
    return [(each.name, each.runs, each.example and each.example.work["input"]) for each in found]


def test_the_example_is_the_newest_accepted_run_that_names_no_user(api):
    api.record_all(
        [
            api.run(api.work(input=1)),
            api.run(api.work(input=2)),
            api.run(api.work(input=3, user="ann")),
            api.run(api.work(input=4), verdict=REJECT),
            api.run(api.work(nodeType="personal", input=5, user="ann")),
            api.run(api.work(nodeType="unjudged", input=6), verdict=None),
        ]
    )
    assert listed(api) == [("personal", 1, None), ("task", 3, 2)]


def test_each_tenant_project_and_environment_has_its_own(api):
    other = Api(api.url, api.org + "b")
    other.record(other.work(nodeType="theirs"))
    places = {"shop": "own", "shopping": "sibling", "shop/dev": "dev", "shop/dev/job": "job"}
    api.record_all(api.run(api.work(place, name)) for place, name in places.items())
    assert listed(api) == [("own", 1, None)]
    assert [name for name, *_ in listed(api, "shop/dev")] == ["dev", "job"]
    for outsider in (Api(api.url, api.org, other.with_key().key), api.with_key("shop/dev")):
        with pytest.raises(ApiError) as refused:
            outsider("query($n: String!) { nodeTypes(namespace: $n) { name } }", n=api.namespace("shop"))
        assert refused.value.code == "FORBIDDEN"
    with pytest.raises(ApiError, match="must name a project"):
        api("query($n: String!) { nodeTypes(namespace: $n) { name } }", n=api.org)


def test_the_client_reads_every_page(api, monkeypatch):
    monkeypatch.setattr("wellworn.connection.operations._NODE_TYPES_PER_PAGE", 2)
    api.record_all(api.run(api.work(nodeType=name)) for name in "ecabd")
    assert [name for name, *_ in listed(api)] == list("abcde")
