import pytest

from tests.core.signature.samples import work_for
from wellworn.core.signature import exports, extract, recovery
from wellworn.core.work import File

COMPONENT = """import { Link } from "react-router"
export function Footer(props: Props) {
  const secret = 1
  return (
    <div>
      @@
    </div>
  )
}
export const Short = (props: Props) => @@
export class After { run(a: string): void {} }
"""
QUERY = """export class Users {
  async all(limit: number): Promise<User[]> {
    const secret = await @@
    return secret
  }
  one(id: string): User {}
}
export const everyone = @@;
export function after(a: string) {}
"""
BOX = "class Box@@(Base):\n    def get(self) -> T: ...\n\ndef first@@(a: T) -> T:\n    secret = 1\n"
AREA = """@RestController class Areas {
  @GetMapping("/area") public double area(Object o) {
    if (@@) { int secret = 1; }
    return 0;
  }
  public void after(String a) {}
}
"""
POINTER = """package a
var Limit = @@
func Routes(r Router) *int {
	secret := @@
	r.Get("/a", handle)
	return @@
}
func After(a string) {}
"""

# A file, a spelling that its grammar lacks, and one that it has.
GAPS = [
    ("a.tsx", COMPONENT, "<p>Terms & Conditions</p>", "<p/>"),
    ("a.tsx", COMPONENT, "<p>Q&A</p>", "<p/>"),
    ("a.tsx", COMPONENT, "<b><p>Terms & Conditions</p><p>Q&A, it's R&D</p></b>", "<p/>"),
    ("a.tsx", COMPONENT, '<a href="/x?a=1&b=2">x</a>', "<p/>"),
    ("a.jsx", "export const A = (p) => @@\nexport function b(c) {}", "<p>Q&A</p>", "<p/>"),
    ("a.tsx", "export function A() { return @@ }", "<p>Terms & Conditions</p>", "<p/>"),
    ("a.ts", QUERY, "db.$queryRaw<User[]>`select ${1}`", "db.$queryRaw`select ${1}`"),
    ("a.ts", "export interface A@@ { a: T }", "<in out T, out U>", "<T, U>"),
    ("a.ts", "export @@ * from './a'\nexport const b = 1", "type", ""),
    ("a.d.ts", "export type A = import('a').B@@\nexport const b: 1", "<C>", ""),
    ("a.py", BOX, "[T = int]", "[T]"),
    ("a.py", BOX, "[T: Base = Plain, U = list[int]]", "[T: Base, U]"),
    ("a.py", "@@import yaml\ndef f(a): ...", "lazy ", ""),
    ("A.java", AREA, "o instanceof Shape.Circle(double r)", "true"),
    ("A.java", "public @@ class A { int b; void c() {} }", "value", ""),
    ("a.go", POINTER, "new(3)", "new(int)"),
    ("a.go", POINTER, "new(f(1) + 2)", "new(int)"),
]


def extracted(path, content):
    return extract([File(path=path, content=content)], work_for())


@pytest.mark.parametrize(("path", "file", "unknown", "known"), GAPS, ids=[gap[2] for gap in GAPS])
def test_a_gap_in_a_grammar_leaves_the_signature_whole(path, file, unknown, known):
    expected = extracted(path, file.replace("@@", known))
    assert expected.signature.members and not expected.notes
    assert extracted(path, file.replace("@@", unknown)) == expected


def test_many_gaps_in_one_file_leave_the_signature_whole():
    many = "\n      ".join(f"<p>Q&A, part {number} & more</p>" for number in range(300))
    file = COMPONENT.replace("@@", many, 1).replace("@@", "<p/>")
    assert extracted("a.tsx", file) == extracted("a.tsx", COMPONENT.replace("@@", "<p/>"))


@pytest.mark.parametrize(
    ("path", "before", "broken", "after"),
    [
        ("a.py", "def a(b): ...\n", "def f(:\n    secret = 1\n", "def c(d): ...\n"),
        (
            "a.ts",
            "export const a = 1\n",
            "export function f(b {{ ]\n  const secret = 1\n}\n",
            "export let c\n",
        ),
        ("a.go", "package a; func A() {}\n", "func F() {\n\tvar Secret = f(", ""),
    ],
)
def test_a_broken_declaration_is_noted_and_the_others_count(path, before, broken, after):
    extraction = extracted(path, before + broken + after)
    assert extraction.signature == extracted(path, before + after).signature
    assert [note.reason for note in extraction.notes] == ["syntax error on line 2"]
    assert exports(File(path=path, content=before + broken + after)) is None


def test_the_files_of_a_run_share_one_budget_of_parsing(monkeypatch):
    parses, parse = [], recovery.syntax_tree
    monkeypatch.setattr(recovery, "syntax_tree", lambda *given: parses.append(1) or parse(*given))
    files = [File(path=f"{number}.py", content="def f(:\n  ? ! $\n" * 20) for number in range(50)]
    assert len(extract(files, work_for()).notes) == 50
    assert len(parses) < 300
