import gc
import json
import tracemalloc

import pytest

from tests.support import Api, ApiError, greeting, service
from wellworn.api.graphql import garbage_collection
from wellworn.core import limits


def refusal(response):
    (error,) = response.json()["errors"]
    return response.status, error["extensions"]["code"]


@pytest.mark.parametrize("key", ["", "wrong", "\xe9"])
def test_there_is_no_anonymous_mode(url, org, key):
    assert refusal(Api(url, org, key).post('{"query": "{ __typename }"}')) == (401, "UNAUTHENTICATED")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("{", (400, "BAD_INPUT")),
        ("[]", (400, "BAD_INPUT")),
        ("3", (400, "BAD_INPUT")),
        (b"\xff\xfe\xfd", (400, "BAD_INPUT")),
        ("{}", (400, "BAD_INPUT")),
        ('{"query": "{ nothing }"}', (200, "BAD_INPUT")),
        ('{"query": "{"}', (200, "BAD_INPUT")),
        ('{"query": "{ impl(id: \\"\\ud800\\") { id } }"}', (200, "BAD_INPUT")),
        (
            '{"query": "query($i: ID!) { impl(id: $i) { id } }", "variables": {"i": "\\ud800"}}',
            (200, "BAD_INPUT"),
        ),
        pytest.param("[" * 100_000, (413, "TOO_LARGE"), id="deep JSON"),
        pytest.param(" " * (limits.BODY_BYTES + 1), (413, "TOO_LARGE"), id="large body"),
        pytest.param("[" + "{}," * limits.BODY_VALUES + "0]", (413, "TOO_LARGE"), id="many values"),
        pytest.param("9" * 5000, (413, "TOO_LARGE"), id="long integer"),
        pytest.param(json.dumps({"query": "{ a " * 5000}), (200, "TOO_LARGE"), id="deep query"),
    ],
)
def test_a_malformed_request_gets_a_code(api, body, expected):
    assert refusal(api.post(body)) == expected


@pytest.mark.parametrize(
    "query",
    [
        '{ impl(id: "x") ' + "{ pattern { derivedFrom " * 10 + "{ id }" + " } }" * 10 + " }",
        "{ " + " ".join(f"a{n}: __typename" for n in range(limits.QUERY_ALIASES + 1)) + " }",
        '{ patterns(namespace: "acme", first: 1001) { pageInfo { hasNextPage } } }',
    ],
    ids=["depth", "aliases", "page"],
)
def test_a_query_past_a_limit_is_too_large(api, query):
    with pytest.raises(ApiError) as error:
        api(query)
    assert error.value.code == "TOO_LARGE"


def test_a_batch_past_its_limit_is_too_large(api):
    with pytest.raises(ApiError) as error:
        api("query($w: JSON!) { matchJson(works: $w) }", w=[api.work()] * (limits.BATCH + 1))
    assert (error.value.code, error.value.field) == ("TOO_LARGE", "works")


def test_an_integer_past_its_limit_is_too_large(api):
    assert api.record(api.work(input=-(10**limits.INTEGER_DIGITS) + 1), output="ok")["impl"]["accepted"]
    with pytest.raises(ApiError) as error:
        api.match(api.work(input=[10**limits.INTEGER_DIGITS]))
    assert (error.value.code, error.value.field) == ("TOO_LARGE", "work.input")


@pytest.mark.parametrize(
    "query",
    [
        "query($w: JSON!) { matchJson(works: $w) }",
        "query($w: [WorkInput!]!) { matchMany(works: $w) { zone } }",
        "query($w: [WorkInput!]!) { matchMany(works: $w) { drafts { template { outcome } } } }",
    ],
)
def test_an_answer_past_its_limit_is_one_error(api, monkeypatch, query):
    api.record(api.work(), output="word " * 2000)
    monkeypatch.setattr(limits, "ANSWER_BYTES", 50_000)
    assert len(api(query, w=[api.work()] * 2)) == 2
    assert refusal(api.post(json.dumps({"query": query, "variables": {"w": [api.work()] * 9}}))) == (
        200,
        "TOO_LARGE",
    )


def test_a_page_past_the_answers_limit_is_one_error(api, monkeypatch):
    api.record_all(api.run(api.work(), output=["word " * 2000], verdict=None) for _ in range(9))
    monkeypatch.setattr(limits, "ANSWER_BYTES", 50_000)
    query = f'{{ impls(namespace: "{api.org}") {{ edges {{ node {{ output }} }} }} }}'
    assert refusal(api.post(json.dumps({"query": query}))) == (200, "TOO_LARGE")


def test_our_own_fault_is_masked_and_logged(api, monkeypatch, caplog):
    async def broken(*_):
        raise RuntimeError("an inner detail")

    monkeypatch.setattr("wellworn.graph.access.reading.trust_of", broken)
    with pytest.raises(ApiError) as error:
        api.trust()
    assert (error.value.code, "inner detail" in str(error.value)) == ("INTERNAL", False)
    assert "RuntimeError" in caplog.text


def contained(part, whole):
    """Whether every field that both have agrees."""
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(contained(part[key], whole[key]) for key in part.keys() & whole.keys())
    if isinstance(part, list) and isinstance(whole, list):
        return len(part) == len(whole) and all(map(contained, part, whole))
    return part == whole


def test_match_many_and_its_json_form_decide_as_match_does(api):
    api.teach([greeting(api, 1)])
    work, code = service(api, "Invoice")
    api.record(work, **code)
    works = [greeting(api, 2)[0], service(api, "Order", "blog")[0], api.work("blog", "new")]
    single = [api.match(work, "DEVELOPMENT") for work in works]
    typed = api("query($w: [WorkInput!]!) { matchMany(works: $w, mode: DEVELOPMENT) { id level } }", w=works)
    plain = api("query($w: JSON!) { matchJson(works: $w, mode: DEVELOPMENT) }", w=works)
    assert [decision["level"] for decision in typed] == ["L1", "RANKED", "NONE"]
    assert contained(typed, single)
    assert contained(plain, single)
    assert all(decision.keys() | {"scaffold"} == plain[0].keys() for decision in single)


def test_large_requests_that_fail_do_not_pile_up_in_memory(api, monkeypatch):
    monkeypatch.setattr(garbage_collection, "_BYTES_BETWEEN_COLLECTIONS", 3 * 2**20)
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(15):
            with pytest.raises(ApiError):
                api.match({"namespace": "", "nodeType": "task", "input": "x" * 2**20})
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert held < 15 * 2**20
