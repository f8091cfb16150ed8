"""What a scaffold takes from which sibling."""

import ast

import pytest

from wellworn.core.scaffold.building import build, merge_files
from wellworn.core.scaffold.members import syntax_tree
from wellworn.core.scaffold.sibling import Sibling
from wellworn.core.scaffold.voters import Voters
from wellworn.core.signature.languages import language_of
from wellworn.core.signature.syntax import path_of
from wellworn.core.work import File, Work

ENTITIES = ["Invoice", "Order", "Refund", "Coupon", "Shipment", "Vendor"]


def work(entity, **flags):
    return Work(namespace="acme/shop", node_type="service", input={"entity": entity, **flags})


def example(entity, code, suffix=".py", **flags):
    content = code.replace("Thing", entity).replace("thing", entity.lower())
    return Sibling(work(entity, **flags), [File(path=f"app/{entity.lower()}{suffix}", content=content)])


def scaffold(examples, entity="TaxRate", **flags):
    voters = Voters(work(entity, **flags), examples)
    (file,), _ = build(voters, merge_files(voters))
    return file


def method(name, body="return None"):
    return f"\n    def {name}(self, thing_id):\n        {body}\n"


def test_it_holds_what_the_siblings_share_and_not_what_one_has_alone():
    shared = "class ThingService:" + method("get") + method("delete")
    examples = [example(entity, shared + method(f"odd{number}")) for number, entity in enumerate(ENTITIES)]
    file = scaffold(examples)
    assert file.path == "app/tax_rate.py"
    assert file.content == shared.replace("Thing", "TaxRate").replace("thing", "tax_rate")


@pytest.mark.parametrize("wanted", [(True, True), (True, False), (False, True), (False, False)])
def test_flags_call_for_members_and_their_imports_even_in_a_new_combination(wanted):
    def code(soft_delete, export):
        restore = method("restore", "return datetime.now()") * soft_delete
        members = method("get") + method("create") + restore + method("export") * export
        return "from datetime import datetime\n\n" * soft_delete + "class ThingService:" + members

    seen = [(True, False), (False, True), (False, False)] * 2
    examples = [
        example(entity, code(*flags), soft_delete=flags[0], export=flags[1])
        for entity, flags in zip(ENTITIES, seen, strict=True)
    ]
    content = scaffold(examples, "Plan", soft_delete=wanted[0], export=wanted[1]).content
    expected = code(*wanted).replace("Thing", "Plan").replace("thing", "plan")
    assert sorted(content.splitlines()) == sorted(expected.splitlines())


def test_each_field_gets_the_line_of_an_earlier_field_of_its_type():
    def fields(**types):
        return [{"name": name, "type": kind} for name, kind in types.items()]

    code = "from datetime import date\n\nclass Thing:\n    title: str\n    due_on: date\n"
    examples = [example("Invoice", code, fields=fields(title="string", due_on="date"))]
    content = scaffold(examples, fields=fields(starts_on="date", region="string", label="string")).content
    assert content.endswith("class TaxRate:\n    starts_on: date\n    region: str\n    label: str\n")


def test_works_that_differ_only_in_names_share_one_merge():
    examples = [
        example(entity, "class ThingService:" + method("get") + method("restore") * (n % 2), undo=n % 2 == 1)
        for n, entity in enumerate(ENTITIES)
    ]
    cache = {}
    for entity, undo in [("Plan", True), ("Seat", True), ("Plan", False), ("TaxRate", False)]:
        voters = Voters(work(entity, undo=undo), examples)
        (file,), _ = build(voters, cache.setdefault(voters.cache_key, merge_files(voters)))
        assert file == scaffold(examples, entity, undo=undo) and ("restore" in file.content) == undo
    assert len(cache) == 2


def test_a_class_is_named_after_the_work_even_if_the_nearest_is_not():
    names = ["Abbreviated", "ThingPrimary", "Other", "Another"]
    examples = [
        example(e, f"class {n}Service:" + method("get")) for e, n in zip(ENTITIES, names, strict=False)
    ]
    assert scaffold(examples).content.startswith("class TaxRatePrimaryService:")


def test_no_name_is_imported_twice():
    code = "import {{ Button }} from '{}';\n\nexport const ThingButton = () => Button();\n"
    examples = [example(entity, code.format("ab"[n % 2]), ".ts") for n, entity in enumerate(ENTITIES)]
    assert scaffold(examples).content.count("import") == 1


def test_a_body_with_nothing_shared_is_still_python():
    examples = [
        example(entity, "class ThingService:" + method("get", f"step{number}()"))
        for number, entity in enumerate(ENTITIES)
    ]
    assert "step" not in (content := scaffold(examples).content)
    assert ast.parse(content).body[0].name == "TaxRateService"


@pytest.mark.parametrize(
    ("suffix", "code", "expected"),
    [
        (
            ".go",
            "package app\n\nfunc newThing(thing string) {\n\tODD()\n}\n",
            "func newTaxRate(taxRate string)",
        ),
        (".java", "class ThingDao {\n    void get() {\n        ODD();\n    }\n}\n", "class TaxRateDao {"),
        (".tsx", "export const Things = () => (\n  <ul>\n    <ODD />\n  </ul>\n);\n", "const TaxRates ="),
    ],
)
def test_it_parses_in_each_language(suffix, code, expected):
    file = scaffold([example(e, code.replace("ODD", f"Odd{n}"), suffix) for n, e in enumerate(ENTITIES)])
    assert expected in file.content and "Odd" not in file.content
    assert syntax_tree(file.content, language_of(path_of(file)))


@pytest.mark.parametrize(("suffix", "code"), [(".sql", "select * from things;\n"), (".py", "def things(:\n")])
def test_a_file_that_cannot_be_parsed_is_only_renamed(suffix, code):
    examples = [example(entity, code, suffix) for entity in ENTITIES]
    assert scaffold(examples).content == code.replace("things", "tax_rates")


@pytest.mark.parametrize("form", ["\ufeff{}", "{}\n\n", "crlf"])
def test_line_endings_and_a_byte_order_mark_do_not_split_the_vote(form):
    code = "class ThingService:" + method("get")
    other = code.replace("\n", "\r\n") if form == "crlf" else form.format(code)
    examples = [example(entity, other if n % 2 else code) for n, entity in enumerate(ENTITIES)]
    assert scaffold(examples, "Plan").content == code.replace("Thing", "Plan").replace("thing", "plan")
