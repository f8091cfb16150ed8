from datetime import UTC, datetime

import pytest

from wellworn.core.errors import BadInput
from wellworn.core.logs import Entry, Problem

CLEAN = 'id,request,outcome,verdict\n1,Zürich,"{""n"": 18446744073709551617}",true\n2,two,"a\nb",false\n'


def test_a_row_is_a_run_and_json_in_a_cell_is_exact(load):
    first, second = load(CLEAN, actor="bot", evaluator="ci", node_type="sql")
    assert (first.where, second.where) == ("line 2", "line 3")
    run = first.run
    assert (run.work.text, run.work.node_type, run.actor, run.thread) == ("Zürich", "sql", "bot", "1")
    assert run.output == {"n": 2**64 + 1}
    assert (run.verdict.evaluator, run.verdict.accepted, second.run.verdict.accepted) == ("ci", True, False)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n" + CLEAN.replace("true\n", "true\n\n,,,\n") + "\n",
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Requests, May 2024\n\n" + CLEAN,
        CLEAN.replace("id,request,outcome,verdict", "ID,User Prompt,RESPONSE,Is_Correct"),
        CLEAN.replace("true", "Yes").replace("false", "0"),
        CLEAN.replace("true\n", "true\nid,request,outcome,verdict\n"),
        CLEAN.replace("\n1,", "\n1.0,").rstrip(),
    ],
)
def test_a_saved_copy_gives_the_same_runs(runs, saved):
    assert runs(saved) == runs(CLEAN)


def test_text_in_a_cell_stays_as_written(runs):
    assert [run.output for run in runs("prompt,answer\na,007\nb,    pass\nc,[x]\n")] == [
        "007",
        "    pass",
        "[x]",
    ]


def test_all_that_was_asked_is_in_the_work(runs):
    both, alone, whole = runs(
        "instruction,input,context,system,output\nsum,[1],,Be brief,1\n,[2],,,2\nsum,[3],doc,,3\n"
    )
    assert (both.work.text, both.work.input) == ("sum", [1])
    assert both.work.dependencies[0].startswith("system-prompt@")
    assert (alone.work.text, alone.work.input) == (None, [2])
    assert whole.work.input == {"input": [3], "context": "doc"}


def test_equal_rows_are_two_runs_only_where_the_log_tells_them_apart(runs):
    rows = "1,0,,a,b\n1,1,,a,b\n1,1,2024-05-01,a,b\n,,,a,b\n,,,a,b\n"
    threads = [run.thread for run in runs("task_id,trial,date,request,outcome\n" + rows)]
    assert threads == ["1/0", "1/1", "1/1/2024-05-01T00:00:00+00:00", None, None]


def test_a_status_is_no_verdict_unless_named(runs):
    log = "request,outcome,status,success\na,b,ok,true\n"
    assert runs(log)[0].verdict is None
    assert runs(log, verdict_column="Success")[0].verdict.accepted


def test_a_score_needs_a_pass_mark(load, runs):
    log = "request,outcome,reward\na,b,0.8\na,c,0.2\n"
    assert "--pass-mark" in load(log)[0].message
    assert [run.verdict.accepted for run in runs(log, pass_mark=0.5)] == [True, False]


def test_rows_keep_their_own_namespaces(runs):
    log = "namespace,request,outcome\nother/app,a,b\n,a,b\n"
    assert [run.work.namespace for run in runs(log)] == ["other/app", "acme/shop"]


def test_a_bad_row_is_reported_and_the_others_go_on(load):
    results = load(
        b'request,outcome,verdict\na,"open,1\nb,c,1\n,d,1\ne,f,maybe\ng,h,1,i\n\xe9,j,1\nk,,\nl,m,\n'
    )
    assert [result.run.work.text for result in results if isinstance(result, Entry)] == ["b", "l"]
    problems = {result.where: result.message for result in results if isinstance(result, Problem)}
    causes = {2: "quote", 4: "no request", 5: "'maybe'", 6: "4 cells", 7: "--encoding", 8: "no outcome"}
    assert list(problems) == [f"line {line}" for line in causes]
    assert all(cause in problems[f"line {line}"] for line, cause in causes.items())


def test_a_large_cell_is_read(runs):
    assert len(runs("request,outcome\na," + "x" * 300_000)[0].output) == 300_000


@pytest.mark.parametrize(
    ("log", "options", "cause"),
    [
        ("ask,got\na,b\n", {}, "'ask', 'got'.*--request-column"),
        ("request,answer,response\na,b,c\n", {}, "'response' or 'answer'.*--outcome-column"),
        (CLEAN, {"verdict_column": "grade"}, "no column 'grade'"),
        (CLEAN, {"namespace": None}, "--namespace"),
        (CLEAN, {"encoding": "klingon"}, "not a text encoding"),
        (CLEAN.encode("utf-16"), {}, "--encoding"),
    ],
)
def test_an_unreadable_table_names_the_cause(load, log, options, cause):
    with pytest.raises(BadInput, match=cause):
        load(log, **options)


def test_columns_and_encoding_can_be_named(runs):
    (run,) = runs(
        "Frage;Antwort\nä;b\n".encode("utf-16"),
        request_column="frage",
        outcome_column="antwort",
        encoding="utf-16",
    )
    assert (run.work.text, run.output) == ("ä", "b")


@pytest.mark.parametrize(
    "spelled",
    [
        "2024-05-21T12:00:00Z",
        "2024-05-21 14:00:00+02:00",
        "2024/05/21 12:00",
        "21.05.2024 12:00",
        "5/21/24 12:00 PM",
        "21 May 2024 12:00 UTC",
        "Tue May 21 2024 14:00:00 GMT+0200",
        "1716292800",
        "1716292800000",
        "1716292800000000000",
        "45433.5",
    ],
)
def test_a_time_may_be_spelled_in_many_ways(runs, spelled):
    assert runs(f"request,outcome,time\na,b,{spelled}\n")[0].at == datetime(2024, 5, 21, 12, tzinfo=UTC)


def test_an_ambiguous_date_needs_an_order(load, runs):
    log = "request,outcome,date,time\na,b,01/02/2024,10:30\n"
    assert "--date-order" in load(log)[0].message
    assert runs(log.replace("/", ".")) == runs(log, date_order="dmy")
    assert runs(log, date_order="dmy")[0].at == datetime(2024, 2, 1, 10, 30, tzinfo=UTC)
    assert runs(log, date_order="mdy")[0].at == datetime(2024, 1, 2, 10, 30, tzinfo=UTC)


@pytest.mark.parametrize(("settling", "month"), [("13/02/2024", 2), ("02/13/2024", 1)])
def test_one_date_anywhere_settles_the_order_for_its_file(runs, settling, month):
    for dates in (["01/02/2024", settling], [settling, "01/02/2024"]):
        found = runs("request,outcome,date\n" + "".join(f"{date},b,{date}\n" for date in dates))
        assert [run.work.text for run in found] == dates
        assert found[dates.index("01/02/2024")].at.month == month


def test_dates_in_both_orders_settle_nothing(load):
    found = load("request,outcome,date\na,b,13/02/2024\na,b,01/02/2024\na,b,02/13/2024\n")
    assert [type(result) for result in found] == [Entry, Problem, Entry]


def test_a_column_is_read_or_reported(load):
    (entry,) = load("prompt,answer,user_id,prompt_tokens,cost,temperature,shop,note\na,b,7.0,12,$0.25,0,x,\n")
    run = entry.run
    assert (run.work.user, run.usage.input_tokens, run.usage.cost) == ("7", 12, 0.25)
    assert (run.work.dependencies[0][:9], entry.notes) == ("settings@", ("Left out: shop",))


def test_tokens_and_cost_as_a_spreadsheet_writes_them(load):
    read, unclear = load(
        "prompt;answer;input_tokens;output_tokens;cost\na;b;1.200;1 200;0,125\na;b;;;1,200\n"
    )
    assert read.run.usage.model_dump() == {"input_tokens": 1200, "output_tokens": 1200, "cost": 0.125}
    assert (unclear.run.usage, unclear.notes) == (None, ("Left out: cost, which is not a plain number",))


def test_cells_may_hold_messages_and_responses(runs):
    row = '"[{""role"": ""user"", ""content"": ""a""}]","{""choices"": [{""message"": {""content"": ""b""}}]}",1'
    assert runs("input,output,id\n" + row) == runs("prompt,output,id\na,b,1")


@pytest.mark.parametrize("spelled", ["10:30", "May 21", "1.25", "2024-05-21 10:00 IST"])
def test_a_time_is_never_guessed(load, runs, spelled):
    log = f"request,outcome,time\na,b,{spelled}\n"
    assert spelled in load(log)[0].message
    assert runs(log, time_column="")[0].at is None
