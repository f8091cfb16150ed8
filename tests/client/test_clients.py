import asyncio
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

import wellworn
from tests.support import ADMIN_KEY
from wellworn import AsyncClient, BadInput, Client, Run, Step, Verdict, Work
from wellworn.connection import requester
from wellworn.core import limits

ACCEPT, REJECT = Verdict("checker", True), Verdict("checker", False)


def greeting(shop, name, **fields):
    return Run(Work(shop, "greet", input={"name": name}), "model", output=f"Hello, {name}!", **fields)


def verdicts(client, impl_id):
    return client.query("query($id: ID!) { impl(id: $id) { verdicts { accepted } } }", id=impl_id)["impl"][
        "verdicts"
    ]


def test_the_loop_gives_typed_results_that_also_give_their_json(client, shop):
    assert client.match(Work(shop, "greet", input={"name": "Ada"})).zone == "CREATE"
    recorded = client.record(greeting(shop, "Ada", verdict=ACCEPT))
    assert (recorded.impl.accepted, recorded.extracted, recorded.pattern.state) == (True, True, "CANDIDATE")

    decision = client.match({"namespace": shop, "nodeType": "greet", "input": {"name": "Ada"}}, explain=True)
    assert (decision.zone, decision.drafts[0].output) == ("ADAPT", "Hello, Ada!")
    assert decision.explain.levels[-1].matched
    assert (
        decision.to_json()["drafts"][0]["patternId"] == decision.drafts[0].pattern_id == recorded.pattern.id
    )
    assert client.trust(shop, "model", "greet") > 0
    assert client.health().status == "ok"


async def test_the_async_client_does_the_same(url, shop):
    async with AsyncClient(url, ADMIN_KEY) as client:
        recorded = await asyncio.gather(*(client.record(greeting(shop, name)) for name in ("Ada", "Bo")))
        assert (await client.judge(recorded[0].impl.id, ACCEPT)).standing == "ACCEPTED"
        assert (await client.match(greeting(shop, "Ada").work)).drafts[0].output == "Hello, Ada!"
        assert (await client.health()).status == "ok"
        with pytest.raises(wellworn.NotFound):
            await client.judge("impl_none", ACCEPT)


def test_an_async_client_outlives_event_loops_and_leaves_nothing_open(url):
    client = AsyncClient(url, ADMIN_KEY)
    assert [asyncio.run(client.health()).status for _ in range(2)] == ["ok", "ok"]
    assert not client._requester.transport._sessions


def test_every_field_of_a_run_arrives(client, shop):
    at = datetime(2020, 1, 2, tzinfo=UTC)
    work = Work(shop, "page", text="A page", layer="ui", dial=0.5, steps=[Step("look", {"a": 1}, 2, "GET")])
    run = Run(
        work,
        "model",
        files={"a.txt": "é\0"},
        constraints=[wellworn.Constraint("metadata.a", "EXISTS")],
        pipeline_run="nightly",
        verdict={"evaluator": "checker", "accepted": False, "at": at},
        at=at,
    )
    text = "query($id: ID!) { impl(id: $id) { work files { content } pipelineRun standing at } }"
    impl = client.query(text, id=client.record(run).impl.id)["impl"]
    assert impl["work"]["steps"] == [{"op": "look", "primitive": "GET", "args": {"a": 1}, "result": 2}]
    assert (impl["files"], impl["pipelineRun"]) == ([{"content": "é\0"}], "nightly")
    assert (impl["standing"], datetime.fromisoformat(impl["at"])) == ("REJECTED", at)


def test_huge_integers_stay_exact(client, shop):
    work = Work(shop, "count", input=2**64 + 1)
    client.record(Run(work, "model", output=[-(10**40) - 1], verdict=ACCEPT))
    assert client.match(work).drafts[0].output == [-(10**40) - 1]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"a": [0, float("nan")]}, r"works\[0\].input.a\[1\]: is NaN"),
        ({"a": {1: "one"}}, r"input.a: has a key of type int"),
        ({"a": {1}}, "of type set"),
        (datetime(2020, 1, 1), "of type datetime"),
        ("\ud800", "lone surrogate"),
    ],
)
def test_what_json_cannot_hold_is_refused_before_it_is_sent(closed_port, value, message):
    with pytest.raises(BadInput, match=message):
        Client(closed_port, "key").match(Work("a/b", "task", input=value))


def test_a_value_that_holds_itself_is_too_large(closed_port):
    loop = []
    loop.append(loop)
    with pytest.raises(wellworn.TooLarge, match="nests deeper"):
        Client(closed_port, "key").match(Work("a/b", "task", input=loop))


def test_errors_come_as_the_class_of_their_code(client, url, api, closed_port):
    with pytest.raises(BadInput) as raised:
        client.match(Work("no-project", "task"))
    assert raised.value.field == "works[0].namespace"
    with Client(url, "wrong") as stranger, pytest.raises(wellworn.Unauthenticated, match="not known"):
        stranger.match(Work("a/b", "task"))
    with Client(url) as keyless, pytest.raises(wellworn.Unauthenticated, match="WELLWORN_API_KEY"):
        keyless.match(Work("a/b", "task"))
    with Client(url, api.with_key("shop").key) as limited, pytest.raises(wellworn.Forbidden):
        limited.match(Work("a/b", "task"))
    with pytest.raises(wellworn.Unavailable, match="wellworn serve"):
        Client(closed_port, "key").match(Work("a/b", "task"))
    with pytest.raises(wellworn.Unavailable, match="wellworn serve"):
        asyncio.run(AsyncClient(closed_port, "key").match(Work("a/b", "task")))


def test_matches_past_the_limit_are_split_and_an_error_keeps_its_position(client, shop):
    client.record(greeting(shop, "Ada", verdict=ACCEPT))
    works = [Work(shop, "other")] * limits.BATCH + [greeting(shop, "Ada").work]
    assert [decision.zone for decision in client.match_many(works)] == ["CREATE"] * limits.BATCH + ["ADAPT"]
    with pytest.raises(BadInput, match=rf"works\[{limits.BATCH + 1}\].namespace"):
        client.match_many([*works, Work("no-project", "task")])
    assert client.match_many([]) == client.record_many([]) == client.judge_many([]) == []


def test_runs_past_the_limit_are_split_only_where_all_or_nothing_is_waived(client, shop, stored):
    runs = [greeting(shop, "Ada")] * limits.BATCH + [greeting(shop, "Bo")]
    with pytest.raises(wellworn.TooLarge, match="atomic=False"):
        client.record_many(runs)
    assert stored() == []
    assert len(client.record_many(runs, atomic=False)) == len(runs)
    assert len(stored()) == 2


def test_verdicts_go_in_batches_and_an_error_names_the_one_at_fault(client, shop):
    ids = [recorded.impl.id for recorded in client.record_many(greeting(shop, f"n{n}") for n in range(33))]
    judged = client.judge_many((impl_id, Verdict("model", True)) for impl_id in ids)
    assert [impl.id for impl in judged] == ids
    with pytest.raises(wellworn.NotFound, match=r"verdicts\[2\]"):
        client.judge_many([(ids[0], ACCEPT), (ids[0], REJECT), ("impl_none", ACCEPT), (ids[1], ACCEPT)])
    assert [verdict["accepted"] for verdict in verdicts(client, ids[0])] == [True, True, False]
    assert len(verdicts(client, ids[1])) == 1


def test_a_retried_verdict_does_not_undo_a_later_one(client, proxy, shop):
    impl_id = client.record(greeting(shop, "Ada")).impl.id
    faults = [lambda: client.judge(impl_id, REJECT)]
    proxy.fault = lambda body: faults and faults.pop()
    assert proxy.client.judge(impl_id, ACCEPT).standing == "REJECTED"
    assert len(proxy.requests) == 2


def test_a_mutation_of_the_callers_own_is_not_sent_twice(proxy, org):
    proxy.fault = lambda body: lambda: None
    with pytest.raises(wellworn.Unavailable):
        proxy.client.query("mutation($n: String!) { createKey(namespace: $n, roles: [READ]) { id } }", n=org)
    assert len(proxy.requests) == 1


def test_a_clock_that_is_ahead_can_judge_but_a_stated_date_is_never_changed(client, url, shop, monkeypatch):
    impl_id = client.record(greeting(shop, "Ada")).impl.id
    monkeypatch.setattr(
        requester, "time", SimpleNamespace(time=lambda: time.time() + 600, monotonic=time.monotonic)
    )
    with Client(url, ADMIN_KEY) as ahead:
        assert [ahead.judge(impl_id, v).accepted for v in (ACCEPT, REJECT, ACCEPT)] == [True, False, True]
        with pytest.raises(BadInput, match="future"):
            ahead.judge(impl_id, Verdict("checker", False, at=datetime.now(UTC) + timedelta(hours=1)))


def test_a_client_reads_its_own_writes_on_another_worker(proxy, another_worker, shop, org):
    other, run = another_worker(), greeting(shop, "Ada", verdict=ACCEPT)
    assert other.match(run.work.to_json())["zone"] == "CREATE"
    proxy.client.record(run)
    proxy.target = other.url
    assert proxy.client.match(run.work).zone == "ADAPT"
    assert proxy.requests[-1][0]["wellworn-revision"].startswith(f"{org}=")


def test_policy_takes_a_preset_and_fields_in_either_spelling(client, org):
    client.set_policy(org, {"auditRate": 0.5}, preset="solo", retire_window=40)
    assert client.policy(org).own.items() >= {"auditRate": 0.5, "retireWindow": 40, "pairs": 1}.items()
    assert client.set_policy(org, pairs=None).effective["pairs"] == 2


def test_the_whole_sdk_loads_no_server_library():
    script = "from wellworn import *; import sys; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    heavy = {"pydantic", "neo4j", "strawberry", "starlette", "numpy", "onnxruntime", "aiohttp", "asyncio"}
    assert "wellworn" in loaded.split()
    assert not heavy.intersection(loaded.split())
