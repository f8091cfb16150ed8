import json
import subprocess

import pytest

from tests.cli.conftest import spent
from tests.sharing import CRYSTALLIZING
from tests.support import greeting, service
from wellworn.cli.server.child import SERVE_COMMAND

HOSTILE = "[bold red]x[/] :smile: \x1b]0;title\x07\x1b[2J\x9b31m\r\u202e"


@pytest.fixture
def work(api):
    return ["--namespace", api.namespace("shop"), "--node-type", "sql"]


def test_a_miss_a_record_and_a_verdict_give_a_draft_on_new_values(wellworn, api, work):
    def asked(number):
        return [*work, "--text", f"orders of customer {number}"]

    missed = wellworn("match", *asked(4711)).out
    assert missed.startswith("CREATE at NONE") and "Levels tried" in missed
    sql = "-- all of them\nSELECT * FROM orders WHERE customer = 4711"
    ran = wellworn("record", *asked(4711), "--actor", "model", "--output", sql, missed.split()[-1])
    impl = ran.out.split()[0]
    assert "no evidence" in ran.out and api.impl(impl, "zone output") == {"zone": "CREATE", "output": sql}
    assert "counts for nothing" in wellworn("judge", impl, "accept", "--evaluator", "model").out
    assert wellworn("judge", impl, "accept", "--evaluator", "sqlite").out == f"{impl} is accepted.\n"
    drafted = wellworn("match", *asked(1234)).out
    assert "WHERE customer = 1234" in drafted and "Draft 1, confidence 0" in drafted
    assert "What keeps it from replaying" in drafted
    assert wellworn("trust", api.org, "model", "sql", "--json").json["trust"] == api.trust("model", "sql") > 0
    wellworn("judge", impl, "reject", "--evaluator", "review", "--reason", "too slow")
    assert "another evaluator rejects" in wellworn("judge", impl, "accept", "--evaluator", "sqlite").out


def test_a_user_usage_and_a_conclusive_verdict_are_stored(wellworn, api, work):
    usage = ["--input-tokens", 120, "--output-tokens", 30, "--cost", 0.25]
    verdict = ["--verdict", "accept", "--evaluator", "pytest", "--conclusive"]
    ran = wellworn("record", *work, "--user", "ann", "--actor", "model", "--output", "a", *usage, *verdict)
    impl = ran.out.split()[0]
    wellworn("judge", impl, "accept", "--evaluator", "review")
    wellworn("judge", impl, "accept", "--evaluator", "proof", "--conclusive")
    stored = api.impl(impl, "work verdicts { conclusive }")
    assert stored["work"]["user"] == "ann"
    assert [verdict["conclusive"] for verdict in stored["verdicts"]] == [True, False, True]
    assert spent(api) == {"inputTokens": 120, "outputTokens": 30, "cost": 0.25}


@pytest.mark.parametrize("budget", ["2", "21%", "-0.1", "nan"])
def test_a_budget_out_of_range_is_refused(wellworn, work, budget):
    ran = wellworn("match", *work, f"--max-error={budget}")
    assert (ran.code, "--max-error: must be a share from 0 to 0.2" in ran.err) == (2, True)


def test_new_values_replay_only_under_a_budget(wellworn, api, work):
    api.set_policy(auditRate=0)
    api.teach(
        (api.work(nodeType="sql", input={"id": f"T-{n}"}), {"ticket": f"T-{n}"}) for n in range(100, 200)
    )
    asked = ["match", *work, "--input", '{"id": "T-777"}']
    assert wellworn(*asked).out.startswith("ADAPT")
    shown = wellworn(*asked, "--max-error", "20%").out
    assert "Replay, confidence" in shown and '{"ticket": "T-777"}' in shown


def test_an_audit_says_what_to_do_and_same_makes_it_pass(wellworn, api, work):
    api.set_policy(**CRYSTALLIZING | {"auditRate": 1})
    pattern = api.teach([(api.work(nodeType="sql", text="count"), "SELECT count(*)")] * 3)[0]["pattern"]["id"]
    audit = wellworn("match", *work, "--text", "count").out
    assert "Run your model" in audit and "SELECT" not in audit
    answer = ["--actor", "model", "--output", "select COUNT(*)", audit.split()[-1]]
    recorded = wellworn("record", *work, "--text", "count", *answer).out
    assert "The audit failed" in recorded and "SELECT count(*)" in recorded
    assert api.pattern(pattern, "templates { failedAudits }")["templates"] == [{"failedAudits": 1}]
    assert wellworn(*recorded.splitlines()[-1].split()[1:]).code == 0
    assert api.pattern(pattern, "templates { failedAudits }")["templates"] == [{"failedAudits": 0}]


def test_a_files_runs_are_stored_together_or_not_at_all(wellworn, api, jsonl):
    runs = [api.run(work, output=output) for work, output in (greeting(api, n) for n in range(2))]
    ran = wellworn("record", jsonl([*runs, {"actor": "model", "work": {"nodeType": "task"}}]))
    assert (ran.code, "log.jsonl, line 3: work.namespace" in ran.err) == (2, True)
    assert [result["duplicate"] for result in wellworn("record", jsonl(runs), "--json").json] == [
        False,
        False,
    ]


def test_options_are_laid_over_a_file_as_windows_saves_it(wellworn, api, tmp_path):
    work, output = greeting(api, 1)
    api.record(work, output=output)
    path = tmp_path / "work.json"
    path.write_text(json.dumps(work | {"namespace": "other/place"}, indent=2), "utf-8-sig", newline="\r\n")
    (decision,) = wellworn("match", path, "--namespace", work["namespace"], "--json").json
    assert decision["drafts"][0]["output"] == output


def test_an_attached_file_founds_a_pattern_whose_seed_is_shown_filled_in(
    wellworn, api, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (file,) = service(api, "Invoice")[1]["files"]
    (tmp_path / file["path"]).write_text(file["content"])

    def asked(project, entity):
        return [
            "--namespace",
            api.namespace(project),
            "--node-type",
            "service",
            "--input",
            f'{{"name": "{entity}"}}',
        ]

    verdict = ["--actor", "model", "--verdict", "accept", "--evaluator", "pytest"]
    assert (
        "founds pat_" in wellworn("record", *asked("shop", "Invoice"), "--attach", file["path"], *verdict).out
    )
    shown = wellworn("match", *asked("blog", "Post"), "--development").out
    assert "class PostService" in shown and "get(post_id: str) -> dict" in shown


def test_stored_text_is_printed_as_text(wellworn, api, work, monkeypatch):
    pattern = api.record(api.work(nodeType="sql", text="ask"), output=HOSTILE)["pattern"]["id"]
    api.record(api.work(nodeType=HOSTILE), output=1, pipelineRun=HOSTILE)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    for command in (
        ["match", *work, "--text", "ask"],
        ["pattern", "show", pattern],
        ["pattern", "list", api.org],
        ["stats", api.org],
    ):
        for out in (wellworn(*command).out, wellworn(*command, "--json").out):
            assert "[bold red]x[/] :smile: \\u001b]0;" in out
            assert not set(out) & set("\x1b\x07\x9b\r\u202e")
    assert wellworn("match", *work, "--text", "ask", "--json").json[0]["drafts"][0]["output"] == HOSTILE


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--input", "{'a': 1}"], "--input is not valid JSON"),
        (["--output", "a", "--output-json", "1"], "not both"),
        (["--verdict", "accept"], "verdict.evaluator"),
        (["--conclusive"], "verdict.evaluator"),
        (["--input-tokens=-1"], "usage.inputTokens"),
        (["--attach", "absent.py"], "absent.py: No such file"),
    ],
)
def test_a_bad_option_is_named(wellworn, work, arguments, words):
    ran = wellworn("record", *work, "--actor", "model", *arguments)
    assert (ran.code, words in ran.err) == (2, True), ran.err


@pytest.mark.parametrize("command", ["match", "record"])
def test_a_mistyped_option_is_named_and_not_taken_for_the_file(wellworn, command):
    ran = wellworn(command, "--nodetype", "sql")
    assert (ran.code, "--nodetype" in ran.err, "--node-type" in ran.err) == (2, True, True)


def test_a_lone_hyphen_is_standard_input(wellworn, api):
    command = [*SERVE_COMMAND[:-1], "match", "-", "--namespace", api.namespace("shop")]
    ran = subprocess.run(command, input='{"nodeType": "sql"}', capture_output=True, text=True)
    assert (ran.stderr, ran.stdout.startswith("CREATE at NONE")) == ("", True)
