import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.signature.samples import SAMPLES, file_for, signature_for, signature_of, work_for
from wellworn.core.signature import Signature, exports, extract
from wellworn.core.work import File

OTHER = ("TaxCategory", ("to", "list", "name", "iso3166_code", "type"))
every_sample = pytest.mark.parametrize("sample", SAMPLES)


@every_sample
def test_the_same_code_for_two_entities_has_one_signature(sample):
    one, other = signature_for(sample), signature_for(sample, *OTHER)
    assert one.members == other.members
    assert one.surface == other.surface
    assert one.surface and one.surface <= one.members


@every_sample
def test_a_signature_holds_no_content(sample):
    stored = signature_for(sample).model_dump_json().lower()
    assert [word for word in ("secret", "7777", "invoice", "amount", "due") if word in stored] == []


@every_sample
def test_a_signature_survives_json(sample):
    signature = signature_for(sample)
    assert Signature.model_validate_json(signature.model_dump_json(by_alias=True)) == signature


@every_sample
def test_a_seed_is_filled_as_the_other_entity_s_own_code_would_be(sample):
    work = work_for(*OTHER)
    filled = signature_for(sample, "SalesOrder").fill(work)
    assert filled == signature_for(sample, *OTHER).fill(work)
    assert "${input" not in json.dumps(filled)


@every_sample
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_bom_and_line_ends_change_nothing(sample, line_end):
    file = file_for(sample)
    saved = "\ufeff" + file.content.rstrip().replace("\n", line_end)
    assert signature_of(file.path.replace("/", "\\"), saved) == signature_for(sample)


def test_a_zod_schema_and_a_drizzle_table_are_far_apart():
    zod, drizzle = signature_for("zod").members, signature_for("drizzle").members
    assert len(zod & drizzle) < len(zod | drizzle) / 2


def test_unreadable_files_are_noted_and_the_rest_count():
    files = [
        File(path="notes.md", content="# Notes"),
        File(path="broken.py", content="import os\n\ndef f(:\n    pass\n"),
        file_for("zod"),
    ]
    extraction = extract(files, work_for())
    assert [(note.path, note.line) for note in extraction.notes] == [("broken.py", 3), ("notes.md", None)]
    assert extraction.notes[0].reason == "syntax error on line 3"
    assert extraction.signature == signature_for("zod")
    assert exports(files[0]) is None


def test_the_order_of_files_changes_nothing():
    files = [file_for("zod"), file_for("nest")]
    assert extract(files, work_for()) == extract(files[::-1], work_for())


@pytest.mark.parametrize("content", ["", "import os\nprint(os.name)\n", "def _private(): ...\n"])
def test_code_that_declares_nothing_has_an_empty_signature(content):
    assert signature_of("a.py", content) == Signature()


@every_sample
@given(st.integers(0, 1200), st.integers(0, 40), st.text("(){}[]<>\"'`@.,:;=*\n\0é a", max_size=4))
def test_damaged_code_never_raises(sample, start, length, inserted):
    file = file_for(sample)
    start %= len(file.content)
    damaged = File(path=file.path, content=file.content[:start] + inserted + file.content[start + length :])
    extraction = extract([damaged], work_for())
    assert "7777" not in extraction.signature.model_dump_json()
    assert "files" in extraction.signature.fill(work_for(*OTHER))


@pytest.mark.parametrize("depth", [*range(14, 64, 3), 50_000])
@pytest.mark.parametrize(
    ("path", "head", "opening", "closing"),
    [
        ("a.py", "x: ", "list[", "]"),
        ("a.ts", "export type A = ", "A<", ">"),
        ("a.js", "export let a = ", "f({a:", "})"),
    ],
)
def test_no_depth_of_nesting_lets_a_literal_through(depth, path, head, opening, closing):
    signature = signature_of(path, head + opening * depth + "'secret'" + closing * depth)
    assert signature.members
    assert "secret" not in signature.model_dump_json()


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("a.py", "".join(" " * n + "if a:\n" for n in range(900)) + " " * 900 + "'a'", "indented"),
        ("a.ts", "/* a " * 200_000, "unclosed comment"),
    ],
    ids=["indentation", "comments"],
)
def test_what_would_crash_or_stall_the_parser_is_noted(path, content, reason):
    (note,) = extract([File(path=path, content=content)], work_for()).notes
    assert reason in note.reason


def test_files_that_declare_too_much_get_a_note_and_no_signature(monkeypatch):
    files = [File(path=f"{name}.py", content="def one(a, b): ...") for name in "abc"]
    monkeypatch.setattr("wellworn.core.limits.DECLARATIONS", 7)
    assert extract(files[:2], work_for()).signature.members
    extraction = extract(files, work_for())
    assert (extraction.signature.members, [note.path for note in extraction.notes]) == (set(), ["c.py"])


def test_a_file_with_too_large_a_tree_gets_a_note(monkeypatch):
    monkeypatch.setattr("wellworn.core.limits.SYNTAX_NODES", 100)
    (note,) = extract([File(path="a.py", content="def one(a): ...\n" * 50)], work_for()).notes
    assert "100 nodes" in note.reason
