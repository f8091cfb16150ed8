"""The `wellworn-client` distribution. scripts/check_installs.py installs it for real."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FULL, THIN = (
    tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for folder in (ROOT, ROOT / "client")
)
SINCE_PYTHON_3_14 = {"annotationlib"}


def imported_names(path):
    """Wherever in the file they are imported. `from a import b` gives a.b."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def files_run_by(name):
    """The source files that importing a name within `wellworn` runs."""
    parts = name.split(".")[1:]
    path = (
        ROOT if (ROOT / parts[0]).is_dir() and not (ROOT / "client" / parts[0]).exists() else ROOT / "client"
    )
    for part in parts:
        path /= part
        yield from filter(Path.is_file, (path / "__init__.py", path.with_suffix(".py")))


def test_the_sdk_imports_exactly_what_its_distribution_has():
    files, libraries = list((ROOT / "client").rglob("*.py")), set()
    for path in files:
        for name in imported_names(path):
            if name.startswith("wellworn."):
                files += [found for found in files_run_by(name) if found not in files]
            else:
                libraries.add(name.partition(".")[0])
    assert {path.relative_to(ROOT).parts[0] for path in files} == {"client", "core"}
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in THIN["dependencies"]}
    assert libraries - sys.stdlib_module_names - SINCE_PYTHON_3_14 == declared


def test_the_two_distributions_agree():
    assert THIN["version"] == FULL["version"]
    assert set(THIN["dependencies"]) <= set(FULL["dependencies"])


@pytest.mark.skipif("WELLWORN_TEST_CLIENT_PYTHON" not in os.environ, reason=".ci/run prepares that Python")
def test_the_installed_client_passes_its_tests_on_another_python(url):
    tests = [f"tests/client/{name}" for name in ("identity", "serialization", "test_decorator.py")]
    done = subprocess.run(
        [
            os.environ["WELLWORN_TEST_CLIENT_PYTHON"],
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            "-n0",
            *tests,
        ],
        cwd=ROOT,
        env=os.environ | {"WELLWORN_TEST_URL": url},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
