"""Each example runs as a user runs it: from an empty folder, finding the server through the home folder."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ADMIN_KEY

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(url, org, tmp_path):
    (tmp_path / "admin.key").write_text(ADMIN_KEY)
    (tmp_path / "server.json").write_text(json.dumps({"url": url}))
    environment = {name: value for name, value in os.environ.items() if not name.startswith("WELLWORN_")}

    def lines(name):
        source = (EXAMPLES / name).read_text(encoding="utf-8")
        assert source.count("# Your model goes here.") == 1
        # Tests share a database, so each has an org of its own.
        (tmp_path / name).write_text(re.sub('"(acme|examples|agent-example)(?=[/"])', f'"{org}', source))
        ended = subprocess.run(
            [sys.executable, name],
            cwd=tmp_path,
            env=environment | {"WELLWORN_HOME": str(tmp_path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            capture_output=True,
            text=True,
        )
        assert (ended.returncode, ended.stderr) == (0, "")
        return ended.stdout.splitlines()

    return lines


def test_the_quick_start_goes_from_the_function_to_replays(run):
    replays = [int(line.split()[-1]) for line in run("quickstart.py")]
    assert replays[0] < 30 and replays[-1] > 90


def test_the_readme_prints_the_quick_start_as_it_is():
    readme = (EXAMPLES.parent / "README.md").read_text(encoding="utf-8")
    assert (EXAMPLES / "quickstart.py").read_text(encoding="utf-8") in readme


def test_codegen_mends_its_first_file_and_drafts_the_second(run):
    assert run("codegen.py") == [
        "invoice_store.py (function, 2 model calls)",
        "customer_store.py (draft, 0 model calls)",
    ]


def test_text_to_sql_takes_no_draft_and_comes_to_replay_each_kind_of_question(run):
    assert run("text_to_sql.py") == [
        "How many orders are over 100? 3 (function, 2 model calls)",
        "What is the revenue from orders over 101? 743.0 (function, 2 model calls)",
        "How many orders are over 218? 2 (replay, 0 model calls)",
        "What is the revenue from orders over 219? 622.5 (replay, 0 model calls)",
    ]


def test_the_agent_comes_to_replay_and_takes_over_for_a_lost_order(run):
    first, routine, lost = run("agent.py")
    assert first.endswith("(0 steps replayed, 3 model calls)")
    assert re.fullmatch(r"Order A-1059 is on its way.*\(2 steps replayed, 0 model calls\)", routine)
    assert re.fullmatch(r"We are sorry: order A-1099 is lost.*\(1 steps replayed, 2 model calls\)", lost)
