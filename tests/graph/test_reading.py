import pytest

from tests.support import ApiError
from wellworn.core import limits
from wellworn.graph.access import reading

PAGE = "(first: 1000, after: $after) { edges { node { id } } pageInfo { hasNextPage endCursor } }"


@pytest.fixture
def recorded(api):
    runs = (api.run(api.work(key="k", text="x" * 10_000), output="done", attempts=n) for n in range(1, 6))
    return api.record_all(run | {"thread": "long"} for run in runs)


def test_a_page_of_large_runs_ends_early_and_the_next_goes_on(api, recorded, monkeypatch):
    newest_first = [one["impl"]["id"] for one in reversed(recorded)]
    monkeypatch.setattr(reading, "_PAGE_CHARS", 15_000)

    def pages(selection, *path):
        after, more = None, True
        while more:
            page = api(f"query($after: String) {{ {selection} }}", after=after)
            for name in path:
                page = page[name]
            yield [edge["node"]["id"] for edge in page["edges"]]
            after, more = page["pageInfo"]["endCursor"], page["pageInfo"]["hasNextPage"]

    expected = [newest_first[:2], newest_first[2:4], newest_first[4:]]
    assert list(pages(f'impls(namespace: "{api.org}", {PAGE[1:]}')) == expected
    pattern = f'pattern(id: "{recorded[0]["pattern"]["id"]}") {{ instances{PAGE} }}'
    assert list(pages(pattern, "instances")) == expected
    spec = f'impl(id: "{newest_first[0]}") {{ specNode {{ impls{PAGE} }} }}'
    assert list(pages(spec, "specNode", "impls")) == expected


def test_a_thread_too_large_for_an_answer_is_refused_before_all_is_read(api, recorded, monkeypatch):
    query = f'{{ thread(namespace: "{api.namespace("shop")}", thread: "long") {{ id }} }}'
    assert api(query) == [{"id": one["impl"]["id"]} for one in recorded]
    monkeypatch.setattr(limits, "ANSWER_BYTES", 15_000)
    with pytest.raises(ApiError, match="Ask for fewer") as refused:
        api(query)
    assert refused.value.code == "TOO_LARGE"
