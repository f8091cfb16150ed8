import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.templates.support import Pupil, run_of
from wellworn.core.templates import Rules, WorkFacts, walk
from wellworn.core.templates.stages import exact_digest


def model_class(entity, **fields):
    lines = "".join(f"    {name}: {kind} = Field(alias='{name.upper()}')\n" for name, kind in fields.items())
    code = f"class {entity}(Base):\n{lines}    KEYS = ({', '.join(fields)})\n"
    given = {"entity": entity, "fields": [{"name": name, "type": kind} for name, kind in fields.items()]}
    return given, [{"path": f"models/{entity.lower()}.py", "content": code}]


@pytest.mark.parametrize(
    ("first", "answer", "second", "expected"),
    [
        (
            {"a": 7, "b": [1, {"c": 2}]},
            {"n": 7, "all": [1, {"c": 2}]},
            {"a": 2**70, "b": []},
            {"n": 2**70, "all": []},
        ),
        (
            {"name": "line item"},
            "LineItem line_items LINE_ITEM",
            {"name": "tax category"},
            "TaxCategory tax_categories TAX_CATEGORY",
        ),
        ({"id": 41}, "GET /orders/41?v=2", {"id": 977}, "GET /orders/977?v=2"),
        (
            {"user": "ann", "user_id": "ann-7"},
            ["ann", "ann-7"],
            {"user": "bob", "user_id": "x-9"},
            ["bob", "x-9"],
        ),
        (
            {"tags": ["red", "blue"]},
            [{"tag": "#red"}, {"tag": "#blue"}],
            {"tags": ["green"]},
            [{"tag": "#green"}],
        ),
        (
            {"cols": ["id", "total"]},
            "SELECT id, total FROM t",
            {"cols": ["a1", "b2", "c3"]},
            "SELECT a1, b2, c3 FROM t",
        ),
        (
            {"urgent": True, "n": 5},
            {"urgent": True, "ok": True},
            {"urgent": False, "n": 5},
            {"urgent": False, "ok": True},
        ),
        ({"name": "voice"}, "an invoice for voice", {"name": "data"}, "an invoice for data"),
    ],
)
def test_one_run_gives_a_draft_for_other_values(first, answer, second, expected):
    pupil = Pupil()
    pupil.learn(input=first, output=answer)
    assert pupil.draft(input=second).output == expected


@pytest.mark.parametrize(
    ("first", "answer", "second", "expected"),
    [
        ("greet bob", "Hello bob!", "greet alice", "Hello alice!"),
        (
            "rate Dune 4 stars",
            {"title": "Dune", "stars": 4},
            "rate The Trial 2 stars",
            {"title": "The Trial", "stars": 2},
        ),
        ("courses in eecs", "SELECT 1 WHERE d = 'EECS'", "courses in math", "SELECT 1 WHERE d = 'MATH'"),
        ("remind me to buy oat milk", "Todo: buy oat milk.", "remind me to call home", "Todo: call home."),
    ],
)
def test_spans_of_the_text_are_holes_too(first, answer, second, expected):
    pupil = Pupil()
    pupil.learn(text=first, output=answer)
    assert pupil.draft(text=second).output == expected


def test_a_class_with_a_line_a_field_is_drafted_for_other_fields():
    pupil = Pupil()
    given, files = model_class("Invoice", id="str", total="int")
    pupil.learn(input=given, files=files)
    given, files = model_class("Shipment", code="str", carrier="str", weight="float", late="bool")
    assert [file.model_dump() for file in pupil.draft(input=given).files] == files


def test_a_chance_coincidence_does_not_split_the_evidence():
    pupil = Pupil()
    ids = [pupil.learn(input={"qty": qty}, output={"qty": qty, "version": 1}) for qty in (1, 5, 6, 1, 7)]
    assert len(set(ids[1:])) == 1
    assert pupil.draft(input={"qty": 9}).output == {"qty": 9, "version": 1}


def test_an_unexplained_value_keeps_its_template_to_itself():
    pupil = Pupil()
    for number in range(10):
        pupil.learn(
            input={"name": f"n{'abcdefghij'[number]}"},
            output={"name": f"n{'abcdefghij'[number]}", "at": 9000 + number},
        )
    assert {template.guard.observations for template in pupil.library.templates.values()} == {1}


def test_a_programs_structure_holds_no_content():
    pupil, uuid = Pupil(), "3f2504e0-4f89-11d3-9a0c-0305e82c3301"
    output = {"to": "canary one", "note": "canary two", "by": {uuid: "canary one"}, "list": ["canary three"]}
    template = pupil.library.template(pupil.learn(input={"users": {uuid: "canary one"}}, output=output))
    shape, rest = template.program.structure()
    assert ("canary" in str(shape), uuid in str(shape), "canary two" in str(rest)) == (False, False, True)


words = st.sampled_from(
    ["id", "Id", "user", "Users", "user_id", "a b", "7", "07", "É", "'", "", " ", "item", "⟦x⟧"]
)
strings = st.lists(words | st.sampled_from([", ", "\n", ".", '"']), max_size=8).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.sampled_from([0, 7, 7.5, 2**70]) | words | strings,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=8,
)
steps = st.lists(st.fixed_dictionaries({"op": st.just("op"), "args": values, "result": values}), max_size=2)
files = st.lists(st.fixed_dictionaries({"path": st.just("user.py"), "content": strings}), max_size=1)
runs = st.fixed_dictionaries(
    {
        "text": st.none() | strings,
        "input": values,
        "steps": steps,
        "taken": steps,
        "output": values,
        "files": files,
    }
)


@given(st.lists(runs, min_size=1, max_size=3))
def test_whatever_was_learned_is_given_back_for_its_own_work(examples):
    pupil = Pupil()
    for example in examples:
        pupil.offers(text=example["text"], input=example["input"], steps=example["steps"])
        learned = pupil.learn(**example)
        for work, outcome in walk(run_of(**example)):
            offers = [
                offer
                for offer in pupil.library.offers(WorkFacts(work, Rules()))
                if offer.template.id == learned
            ]
            assert exact_digest(outcome) in [exact_digest(offer.outcome) for offer in offers]
