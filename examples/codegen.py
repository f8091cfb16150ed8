"""A codegen loop, verified by pytest. It needs pytest, and a running server: `wellworn serve`."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import wellworn

TESTS = """
from {module} import {name}Store

def test_what_is_added_is_found():
    store = {name}Store()
    assert store.get(store.add({{"note": "first"}})) == {{"note": "first"}}

def test_what_is_absent_is_none():
    assert {name}Store().get(7) is None
"""
CODE = """class {name}Store:
    def __init__(self) -> None:
        self._rows: dict[int, dict] = {{}}

    def add(self, row: dict) -> int:
        self._rows[len(self._rows) + 1] = row
        return len(self._rows)

    def get(self, {lower}_id: int) -> dict | None:
        return {lookup}
"""


def stand_in_model(prompt: str) -> str:
    """Writes one kind of class, with a bug that it mends once it has seen the tests fail."""
    name = re.findall(r"class (\w+)Store", prompt)[0]
    lookup = ("self._rows.get({}_id)" if "KeyError" in prompt else "self._rows[{}_id]").format(name.lower())
    return CODE.format(name=name, lower=name.lower(), lookup=lookup)


def passes_pytest(file: wellworn.File, name: str) -> bool | str:
    """This runs generated code. With a real model, do that in a sandbox."""
    module = f"{name.lower()}_store"
    if file.path != f"{module}.py":
        return f"The file must be {module}.py."
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, file.path).write_text(file.content, encoding="utf-8")
        Path(folder, "test_store.py").write_text(TESTS.format(module=module, name=name), encoding="utf-8")
        command = [sys.executable, "-m", "pytest", "-q", "--tb=short"]
        tests = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    return tests.returncode == 0 or tests.stdout + tests.stderr


@wellworn.reuse(
    "examples/codegen",
    verify=passes_pytest,
    conclusive=True,  # The tests cover the spec, so a draft that passes them may be returned.
    node_type="store",
    conventions={"language": "python"},
    development=True,
)
def write_store(name: str) -> wellworn.File:
    attempt = wellworn.attempt()
    prompt = f"Write class {name}Store in Python, with add(row) and get(id)."
    if attempt.scaffold:
        prompt += f"\nStart from this file:\n{attempt.scaffold.files[0].content}"
    if attempt.seed:
        prompt += f"\nKeep to this outline:\n{attempt.seed.outline}"
    if attempt.complaint:
        prompt += f"\nThis failed its tests:\n{attempt.previous.content}\n{attempt.complaint}"
    code = stand_in_model(prompt)  # Your model goes here.
    return wellworn.File(f"{name.lower()}_store.py", code)


if __name__ == "__main__":
    for entity in ("Invoice", "Customer"):
        file, call = write_store(entity), wellworn.last()
        print(f"{file.path} ({call.source}, {call.attempts} model calls)")
