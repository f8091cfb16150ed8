from pathlib import Path

import pytest

from tests.core.logs.test_exports import BATCH_REQUEST, BATCH_RESULT
from tests.support import greeting
from wellworn.cli.commands import importing
from wellworn.core.logs import Entry
from wellworn.core.work import Run

AIRLINE = Path(__file__).parents[3] / "shared/data/tau-bench/historical_trajectories/gpt-4o-airline.json"


def runs(api, count, project="shop"):
    return [
        api.run(work, output=output) for work, output in (greeting(api, n, project) for n in range(count))
    ]


def test_refused_and_unreadable_lines_are_reported_and_the_others_stored_once(wellworn, api, jsonl):
    lines = runs(api, 9)
    lines[2] = "{not json"
    lines[4]["at"] = "2999-01-01T00:00:00Z"
    lines[7]["work"]["namespace"] = api.namespace("other")
    command = ["import", jsonl(lines), "--api-key", api.with_key("shop").key, "--json"]
    ran = wellworn(*command)
    assert (ran.code, ran.json["new"], ran.json["accepted"], ran.json["failed"]) == (1, 6, 6, 3)
    assert [problem["where"][-6:] for problem in ran.json["problems"]] == ["line 3", "line 5", "line 8"]
    assert "line 5: at: 2999" in ran.err
    again = wellworn(*command).json
    assert (again["new"], again["duplicates"]) == (0, 6)


def test_followed_ids_are_kept_if_this_server_gave_them_and_dropped_otherwise(wellworn, api, jsonl):
    own, foreign = runs(api, 2)
    own["followed"], foreign["followed"] = [api.match(own["work"])["id"]], ["from-another-server"]
    ran = wellworn("import", jsonl([own, foreign]), "--json")
    assert (ran.code, ran.json["new"], ran.json["followedDropped"]) == (0, 2, 1)
    assert [
        api.impl(r["impl"]["id"], "zone")["zone"] for r in api.record_all([own, foreign | {"followed": []}])
    ] == ["CREATE", None]


def test_a_log_without_verdicts_founds_nothing(wellworn, api, jsonl):
    log = jsonl(["request;outcome", "count the users;SELECT 1"], "log.csv")
    ran = wellworn("import", log, "--namespace", api.namespace("shop"))
    assert (ran.code, "Without a verdict" in ran.out, "Accepted" in ran.out) == (0, True, False)
    assert wellworn("pattern", "list", api.org, "--json").json == []


def test_what_was_left_out_is_told_with_its_count(wellworn, api, jsonl):
    log = jsonl(["request,outcome,shop", "a,b,x", "c,d,y", "e,f,"], "log.csv")
    command = ["import", log, "--namespace", api.namespace("shop")]
    assert "Left out: shop (2 runs)" in wellworn(*command).err
    assert wellworn(*command, "--json").json["notes"] == {"Left out: shop": 2}
    assert wellworn(*command, "--json", "--ignore-field", "shop").json["notes"] == {}


def test_a_batchs_two_files_are_joined_and_a_request_without_a_result_is_reported(wellworn, api, jsonl):
    requests = jsonl([BATCH_REQUEST, BATCH_REQUEST | {"custom_id": "b"}], "in.jsonl")
    results = jsonl([BATCH_RESULT], "out.jsonl")
    ran = wellworn("import", requests, results, "--namespace", api.namespace("shop"), "--json")
    assert (ran.json["new"], ran.json["failed"]) == (1, 1)
    assert "in.jsonl, line 2: is the batch request 'b'" in ran.err


def test_a_missing_file_stops_the_import_before_it_starts_and_an_unreadable_one_does_not(
    wellworn, api, jsonl
):
    good = jsonl(runs(api, 1))
    assert wellworn("import", good, "absent.csv").code == 2
    ran = wellworn("import", jsonl(["just words"], "notes.txt"), jsonl([], "empty.csv"), good, "--json")
    assert "empty.csv: holds no runs" in ran.err
    assert (ran.code, ran.json["new"], "notes.txt: " in ran.err) == (1, 1, True)


def test_batches_are_bounded_by_count_and_by_bytes():
    def sizes(*lengths):
        work = {"namespace": "a/b", "nodeType": "t"}
        entries = (Entry(Run.parse({"work": work, "actor": "m", "output": "é" * n}), "") for n in lengths)
        return [len(batch) for batch in importing.batches(entries)]

    assert sizes(*[1] * (importing.BATCH_RUNS + 1)) == [importing.BATCH_RUNS, 1]
    assert sizes(importing.BATCH_BYTES, *[importing.BATCH_BYTES // 5] * 3) == [1, 2, 1]


@pytest.mark.skipif(not AIRLINE.exists(), reason="the public data is not in ../shared/data")
@pytest.mark.slow
def test_the_airline_runs_import_with_their_verdicts_and_tool_calls(wellworn, api):
    counts = wellworn("import", AIRLINE, "--namespace", api.namespace("airline"), "--json").json
    assert [counts[name] for name in ("new", "accepted", "toolCalls", "failed")] == [200, 84, 1164, 0]
