from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import ACCEPT, REJECT, Api, ApiError, greeting, service

AWKWARD = {
    "nested": {"maps": {"in": {"maps": []}}},
    "mixed": [1, "two", None, 3.5, True, {"a": None}],
    "huge": [2**64, 2**64 + 1, -(10**40)],
    "nul": "a\x00b",
    "k" * 20_000: "long key",
    "cypher": "'}) DETACH DELETE n //",
}


def count(cypher, org, label):
    return cypher(f"MATCH (n:{label}:Wellworn) WHERE n.tenant = $org RETURN count(n)", org=org)[0][0]


def test_awkward_values_come_back_as_sent(api):
    files = [{"path": "a\x00.txt", "content": "\ufeffline\r\n\x00"}]
    work = api.work(input=AWKWARD, key="k" * 20_000, text="a\x00b")
    impl = api.record(work, output=AWKWARD, files=files)["impl"]
    stored = api.impl(impl["id"], "key text input output files { path content }")
    assert stored == {
        "key": work["key"],
        "text": "a\x00b",
        "input": AWKWARD,
        "output": AWKWARD,
        "files": files,
    }
    assert api.match(work)["drafts"][0]["output"] == AWKWARD


def test_the_deepest_json_allowed_survives_a_reload(api, another_worker):
    deep = "leaf"
    for _ in range(64):
        deep = {"in": deep}
    api.record(api.work(input={"name": "leaf"}), output=deep)
    assert another_worker().match(api.work(input={"name": "leaf"}))["drafts"][0]["output"] == deep


def test_fifty_identical_first_writes_at_once_are_one_run(api, cypher, org):
    work, output = greeting(api, 1)
    run = api.run(work, output=output)
    with ThreadPoolExecutor(50) as pool:
        results = [found for (found,) in pool.map(api.record_all, [[run]] * 50)]
    assert sum(not result["duplicate"] for result in results) == 1
    assert count(cypher, org, "Impl") == count(cypher, org, "PatternTemplate") == 1
    assert api.pattern(results[0]["pattern"]["id"])["observations"] == 1


def test_writers_in_opposite_orders_on_two_workers_count_exactly(api, another_worker):
    workers = [api, another_worker()]

    def write(number):
        works = [greeting(api, number, nodeType=kind) for kind in ("a", "b", "c")]
        runs = [api.run(work, output=output) for work, output in works]
        return workers[number % 2].record_all(runs[:: 1 if number % 4 < 2 else -1])

    with ThreadPoolExecutor(32) as pool:
        patterns = {result["pattern"]["id"] for results in pool.map(write, range(64)) for result in results}
    assert [api.pattern(pattern)["observations"] for pattern in patterns] == [64] * 3


def test_interleaved_writes_across_tenants_keep_their_own_tenant(api, url, cypher, org):
    tenants = [Api(url, f"{org}-{number}") for number in range(4)]

    def write(number):
        pair = [tenants[number % 4], tenants[(number + 1) % 4]]
        runs = [t.run(greeting(t, number)[0], output=number, dependencies=["m@1"]) for t in pair]
        return api.record_all(runs)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(50)))
    assert sum(count(cypher, tenant.org, "Impl") for tenant in tenants) == 100
    query = """MATCH (a:Impl)--(b) WHERE a.tenant IN $orgs AND a.seq > 0
        RETURN count(*), count(CASE WHEN a.tenant <> b.tenant OR NOT a.namespace STARTS WITH a.tenant THEN 1 END)"""
    edges, crossing = cypher(query, orgs=[tenant.org for tenant in tenants])[0]
    assert (edges >= 300, crossing) == (True, 0)


def test_two_projects_recording_the_same_run_make_two_impls(api):
    results = [api.record(api.work(project), output=1, thread=None) for project in ("shop", "blog")]
    assert results[0]["impl"]["id"] != results[1]["impl"]["id"]
    assert [result["duplicate"] for result in results] == [False, False]


@pytest.mark.parametrize(
    ("work", "run", "code", "field"),
    [
        ({"namespace": "acme"}, {}, "BAD_INPUT", "runs[1].work.namespace"),
        ({"namespace": "a/b/c/d/e"}, {}, "BAD_INPUT", "runs[1].work.namespace"),
        ({"nodeType": ""}, {}, "BAD_INPUT", "runs[1].work.nodeType"),
        ({"dial": 1.5}, {}, "BAD_INPUT", "runs[1].work.dial"),
        ({"conventions": {"a": {}}}, {}, "BAD_INPUT", "runs[1].work.conventions"),
        ({"input": {"n": float("nan")}}, {}, "BAD_INPUT", "runs[1].work.input"),
        ({"text": "\ud800"}, {}, "BAD_INPUT", "runs[1].work.text"),
        ({}, {"output": ["\udfff"]}, "BAD_INPUT", "runs[1].output"),
        ({}, {"attempts": 0}, "BAD_INPUT", "runs[1].attempts"),
        ({}, {"followed": ["made-up"]}, "BAD_INPUT", "runs[1].followed"),
        ({}, {"at": "2999-01-01T00:00:00Z"}, "BAD_INPUT", "runs[1].at"),
        ({}, {"verdict": ACCEPT | {"at": "2999-01-01T00:00:00Z"}}, "BAD_INPUT", "runs[1].verdict.at"),
        ({}, {"constraints": [{"path": "x", "type": "EXISTS"}]}, "BAD_INPUT", "runs[1].constraints[0]"),
        ({}, {"files": [{"path": "a", "content": ""}] * 2}, "BAD_INPUT", "runs[1].files"),
        ({}, {"actor": "a" * 513}, "TOO_LARGE", "runs[1].actor"),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(api, cypher, org, work, run, code, field):
    with pytest.raises(ApiError) as refusal:
        api.record_all([api.run(api.work()), api.run(api.work() | work, **run)])
    assert (refusal.value.code, refusal.value.field) == (code, field)
    assert count(cypher, org, "Impl") == 0


def test_a_decision_id_holds_only_for_its_own_work_and_scope(api):
    work = api.work(input={"n": 1})
    token = api.match(work)["id"]
    forged = token[:30] + ("A" if token[30] != "A" else "B") + token[31:]
    for other, followed in (
        (api.work(input={"n": 2}), token),
        (api.work("blog", input={"n": 1}), token),
        (work, forged),
    ):
        with pytest.raises(ApiError, match="not an id that this server gave"):
            api.record(other, followed=[followed])
    assert api.record(work | {"key": "added"}, followed=[token])["impl"]["accepted"]


def test_a_file_without_a_signature_is_stored_and_reported(api):
    work, code = service(api, "Invoice")
    files = [
        *code["files"],
        {"path": "main.rs", "content": "fn main() {}"},
        {"path": "bad.py", "content": "def ("},
    ]
    result = api.record(work, files=files)
    assert sorted(note["path"] for note in result["notes"]) == ["bad.py", "main.rs"]
    assert result["extracted"]
    assert api.impl(result["impl"]["id"], "files { path content }")["files"] == files


def test_records_and_hashes_are_readable(api):
    ids = [
        api.record(api.work(input={"n": n}), steps=[{"op": "look"}], output=n)["impl"]["id"] for n in (1, 2)
    ]
    first, second = (api.impl(i, "hashes { l0 l1 l2 l3 } records { act clock l0 l1 }") for i in ids)
    assert [(record["act"], record["clock"]) for record in first["records"]] == [
        ("intent", 0),
        ("step", 1),
        ("outcome", 2),
    ]
    assert [first["hashes"][level] == second["hashes"][level] for level in first["hashes"]] == [
        False,
        True,
        True,
        True,
    ]


def test_a_thread_lists_its_runs_in_order(api):
    ids = [api.record(api.work(), output=n, thread="chat", verdict=REJECT)["impl"]["id"] for n in range(3)]
    listed = api(
        'query($n: String!) { thread(namespace: $n, thread: "chat") { id } }', n=api.namespace("shop")
    )
    assert [impl["id"] for impl in listed] == ids


def test_patterns_list_in_filtered_pages(api):
    made = [
        api.record(api.work(f"p{n % 2}", "ab"[n % 2]), output=f"answer {n}")["pattern"]["id"]
        for n in range(7)
    ]
    query = """query($n: String!, $t: String, $s: PromotionState, $a: String) {
        patterns(namespace: $n, nodeType: $t, state: $s, first: 3, after: $a) {
            edges { node { id } } pageInfo { hasNextPage endCursor } } }"""

    def listed(namespace=api.org, **filters):
        ids, page = [], {"hasNextPage": True, "endCursor": None}
        while page["hasNextPage"]:
            answer = api(query, n=namespace, a=page["endCursor"], **filters)
            ids, page = ids + [edge["node"]["id"] for edge in answer["edges"]], answer["pageInfo"]
        return ids

    assert listed() == made[::-1]
    assert listed(t="b") == listed(api.namespace("p1")) == made[1::2][::-1]
    assert listed(s="VALIDATED") == []
    with pytest.raises(ApiError, match="not a cursor"):
        api(query, n=api.org, a="nonsense")
