import subprocess
import sys

import pytest

from wellworn.cli.main import COMMANDS


def test_help_loads_no_command_and_no_server_library():
    code = (
        "import sys, atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from wellworn.cli.main import main; main()"
    )
    ran = subprocess.run(
        [sys.executable, "-P", "-c", code, "--help"], capture_output=True, text=True, check=True
    )
    assert all(name in ran.stdout for _, name, _, _ in COMMANDS)
    loaded = set(ran.stderr.split())
    assert {name for name in loaded if name.startswith("wellworn.cli.")} == {"wellworn.cli.main"}
    assert not loaded & {"pydantic", "neo4j", "strawberry", "numpy", "mcp"}


@pytest.mark.parametrize("name", [name for _, name, _, _ in COMMANDS])
def test_each_command_loads_and_has_help(wellworn, name):
    code, out, _ = wellworn(name, "--help")
    assert (code, f"wellworn {name}" in out) == (0, True)


def test_each_kind_of_failure_has_its_exit_code(wellworn, api, tmp_path):
    reader = api.with_key(roles=["READ"]).key
    work = ["--namespace", api.namespace("shop"), "--node-type", "task"]
    failures = [
        (2, "nonsense", ["nonsense"]),
        (2, "namespace: must name a project", ["match", "--namespace", "acme", "--node-type", "task"]),
        (3, "key", ["match", *work, "--api-key", "wrong"]),
        (3, "record role", ["record", *work, "--actor", "model", "--api-key", reader]),
        (4, "no pattern pat_0", ["pattern", "show", "pat_0"]),
        (6, "No server is running", ["stats", "--home", tmp_path]),
    ]
    for expected, words, arguments in failures:
        code, out, err = wellworn(*arguments)
        assert (code, out, words in err) == (expected, "", True), err


def test_a_commands_help_has_its_whole_docstring(wellworn):
    _, out, _ = wellworn("import", "--help")
    assert "user_message" in out
