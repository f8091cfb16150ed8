import json
import subprocess
import sys
import tracemalloc

import pytest

from wellworn.cli.inputs.files import read_log
from wellworn.core.errors import BadInput
from wellworn.core.logs import Entry, ReadOptions
from wellworn.core.work import Run

RUNS = [
    {
        "work": {
            "namespace": "acme/api",
            "nodeType": "sql",
            "text": f"Zürich {n}",
            "input": {"n": 2**64 + n},
        },
        "actor": "bot",
        "output": [1.5, None],
        "verdict": {"evaluator": "ci", "accepted": True},
    }
    for n in range(3)
]
LINES = [json.dumps(run, ensure_ascii=False) for run in RUNS]


def outline(results):
    return [(result.where, isinstance(result, Entry)) for result in results]


@pytest.mark.parametrize(
    "log",
    [
        "\n".join(LINES),
        "\ufeff\r\n" + "\r\n\r\n".join(LINES) + "\r\n",
        json.dumps(RUNS),
        json.dumps(RUNS, indent=2),
        "".join(json.dumps(run, indent=2) for run in RUNS),
        json.dumps({"count": 3, "runs": RUNS}),
    ],
)
def test_own_runs_come_back_exactly_in_any_layout(runs, log):
    assert runs(log) == [Run.parse(run) for run in RUNS]


def test_defaults_fill_only_what_a_run_leaves_out(runs):
    (run,) = runs(
        [{"work": {"text": "a"}, "verdict": {"accepted": False}}], node_type="t", actor="a", evaluator="e"
    )
    assert (run.work.namespace, run.work.node_type, run.actor, run.verdict.evaluator) == (
        "acme/shop",
        "t",
        "a",
        "e",
    )


def test_flat_objects_are_read_like_rows(runs):
    assert runs([{"id": 7, "Prompt": "a", "completion": {"b": 1}, "passed": True}]) == runs(
        'id,request,outcome,verdict\n7,a,"{""b"": 1}",yes\n'
    )


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (LINES[0][:9], "not valid JSON"),
        (LINES[0][:20], "not valid JSON"),
        ("Exported on Monday", "not valid JSON"),
        ('{"work": {"text": 5}}', "work.text"),
        ('{"work": {}, "output": NaN}', "NaN"),
        ('{"work": {}, "output": "\\ud800x"}', "surrogate"),
        ('{"work": {}, "output": %s}' % ("9" * 5000), "digits"),
        ('{"work": ' + "[" * 100_000, "deeply"),
        ('{"level": "info"}', "'level'"),
        ("[INFO] started", "not valid JSON"),
        ('[{"role": "user", "content": "a"}', "not valid JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_reported_by_number_and_the_others_go_on(load, bad, cause):
    results = load("\n".join([bad, LINES[0], "", bad, *LINES[1:]]))
    assert outline(results) == [(f"line {n}", n not in (1, 4)) for n in (1, 2, 4, 5, 6)]
    assert cause in results[0].message


def test_a_bad_item_is_reported_by_number_and_the_others_go_on(load):
    log = json.dumps(RUNS, indent=2).replace('1",', '1" oops,')
    assert outline(load(log)) == [("item 1", True), ("item 2", False), ("item 3", True)]


def test_a_cut_array_gives_what_it_holds_and_says_so(load):
    assert outline(load(json.dumps(RUNS)[:-30])) == [("item 1", True), ("item 2", True), ("item 3", False)]
    assert "closed" in load(json.dumps(RUNS)[:-1])[-1].message


def test_values_that_straddle_the_pieces_of_a_file_are_whole(runs):
    records = [{"request": "é" * (n * 997 % 5000 + 1), "outcome": [n, True, 1e-7]} for n in range(150)]
    records.append({"request": "x" * 300_000, "outcome": 1})
    for log in (records, json.dumps(records), json.dumps(records, indent=1, ensure_ascii=False)):
        assert [{"request": run.work.text, "outcome": run.output} for run in runs(log)] == records


@pytest.mark.parametrize(
    ("start", "row", "end"),
    [
        ("", '{"prompt": "%s", "answer": 1}\n', ""),
        ("[", '{"prompt": "%s", "answer": 1},', "]"),
        ("prompt,answer\n", "%s,1\n", ""),
    ],
)
def test_memory_stays_flat_and_progress_adds_up(tmp_path, runs, start, row, end):
    runs(LINES[0])  # loads the readers
    path = tmp_path / "log"
    path.write_text(start + row % ("x" * 10_000) * 1000 + end)
    sizes = []
    tracemalloc.start()
    try:
        count = sum(isinstance(e, Entry) for e in read_log(path, ReadOptions(namespace="a/b"), sizes.append))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (count, sum(sizes)) == (1000, path.stat().st_size)
    assert peak < sum(sizes) / 4


def test_an_empty_file_holds_no_runs(load):
    assert load("") == load("\n\n") == load("[]") == []


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "absent", tmp_path):
        with pytest.raises(BadInput, match=path.name):
            list(read_log(path, ReadOptions()))


def test_the_options_load_without_the_readers():
    code = "import sys, wellworn.cli.inputs.files; sys.exit('wellworn.cli.logs.reader' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
