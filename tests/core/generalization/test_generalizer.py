"""What the generalizer drafts, doubts and refuses, given the examples of a small generator."""

import textwrap

import pytest

from bench import code_generators
from wellworn.core.generalization import Generalizer
from wellworn.core.prediction import Predictor, example_of, request_of
from wellworn.core.templates import Rules
from wellworn.core.work import File, Outcome, Work

TYPES = {"string": "str", "integer": "int", "date": "date"}
WORDS = ["alpha", "bravo", "delta", "echo", "golf", "hotel", "india", "kilo", "lima", "mike", "oscar", "papa"]


def request(spec, user=None):
    return request_of(Work(namespace="org/shop", node_type="schema", input=spec), Rules(), user)


def file(content):
    return Outcome(files=[File(path="schema.py", content=content)])


def taught(pairs, user=None):
    generalizer = Generalizer()
    for number, (spec, outcome) in enumerate(pairs):
        generalizer.put(str(number), number, example_of(request(spec, user), outcome))
        refit(generalizer)
    return generalizer


def refit(generalizer):
    if fit := generalizer.due_fit():
        fit.run()
        fit.apply()


def first(generalizer, spec, user=None):
    return next(iter(generalizer.predict(request(spec, user), [])), None)


def schema(entity, *fields, **flags):
    spec = {
        "entity": entity,
        "fields": [{"name": n, "type": t, "required": r} for n, t, r in fields],
        **flags,
    }
    lines = ["from datetime import date"] * any(kind == "date" for _, kind, _ in fields)
    lines += [f"class {entity}:", f'    table = "{entity.lower()}"']
    lines += [f"    {n}: {TYPES.get(t)}{'' if r else ' | None'}" for n, t, r in fields]
    return spec, file("\n".join(lines))


def schemas(count=24):
    for number in range(count):
        places = range(number, number + 1 + number % 4)
        fields = [
            (WORDS[n * 5 % 12], list(TYPES)[(n + number // 3) % 3], (n + number // 2) % 2 == 0)
            for n in places
        ]
        yield schema(f"Thing{'abcdefghijklmnopqrstuvwxyz'[number]}", *fields)


@pytest.fixture(scope="module")
def learned():
    return taught(schemas())


def test_a_table_a_flag_of_an_item_and_what_a_list_holds_give_the_exact_file(learned):
    for fields in ([("born", "date", False), ("age", "integer", True)], [("nick", "string", False)]):
        spec, outcome = schema("Person", *fields)
        assert first(learned, spec).outcome == outcome


def test_a_value_that_a_table_has_not_seen_gives_no_draft(learned):
    assert first(learned, schema("Person", ("price", "decimal", True))[0]) is None


def test_a_flag_that_no_example_had_gives_no_draft(learned):
    assert first(learned, schema("Person", ("age", "integer", True), auth=True)[0]) is None


def test_forms_that_the_examples_cannot_tell_apart_are_an_obstacle_only_where_they_differ(learned):
    assert first(learned, schema("Person", ("age", "integer", True))[0]).obstacles == []
    (obstacle,) = first(learned, schema("TaxRate", ("age", "integer", True))[0]).obstacles
    assert "how entity is written" in obstacle


def test_two_flags_that_were_always_equal_are_an_obstacle_where_they_differ():
    def pair(name, auth, admin):
        return {"name": name, "auth": auth, "admin": admin}, file(f"def {name}():\n" + "    check()\n" * auth)

    generalizer = taught(pair(name, *[number % 2 == 0] * 2) for number, name in enumerate(WORDS))
    assert first(generalizer, pair("zulu", True, True)[0]).obstacles == []
    assert "whether a part depends on" in first(generalizer, pair("zulu", True, False)[0]).obstacles[0]


def test_one_example_rules_out_a_draft_that_copies_a_new_type_into_an_import():
    def spec(*fields):
        return {"entity": "User", "fields": [{"name": name, "type": kind} for name, kind in fields]}

    known = spec(("email", "EmailStr"), ("born", "date"))
    outcome = file(
        "from datetime import date\nfrom pydantic import BaseModel, EmailStr\n\n\n"
        "class User(BaseModel):\n    email: EmailStr\n    born: date\n"
    )
    predictor, generalizer = Predictor(), taught([(known, outcome)])
    predictor.put("0", 0, example_of(request(known), outcome), None)
    new = request(spec(("seen", "datetime"), ("age", "integer")))
    simpler = predictor.predict(new, None, 3)
    assert "from datetime import integer" in simpler[0].outcome.files[0].content
    assert generalizer.predict(new, simpler) == []
    again = request(known)
    assert generalizer.predict(again, predictor.predict(again, None, 3))[0].outcome == outcome


def test_a_removed_example_takes_its_table_entry_with_it_even_during_a_fit():
    secret = schema("Vault", ("pin", "secret", True))[0]
    generalizer = taught([*schemas(12), (secret, file('class Vault:\n    table = "vault"\n    pin: Hidden'))])
    asked = schema("Safe", ("code", "secret", True))[0]
    assert "code: Hidden" in first(generalizer, asked).outcome.files[0].content
    spec, outcome = schema("Late", ("age", "integer", True))
    generalizer.put("late", 99, example_of(request(spec), outcome))
    running = generalizer.due_fit()
    running.run()
    generalizer.remove("12")
    running.apply()
    assert first(generalizer, asked) is None
    refit(generalizer)
    assert first(generalizer, asked) is None and first(generalizer, spec).outcome == outcome


def test_text_that_only_one_user_has_had_is_private_to_that_user():
    generalizer, spec = taught(schemas(12), user="ann"), schema("Person", ("age", "integer", True))[0]
    assert not first(generalizer, spec, "ann").private
    assert first(generalizer, spec, "bob").private


def test_a_quote_in_a_value_stays_within_its_json_string():
    def pair(name, kind):
        return {"name": name, "type": kind}, Outcome(output={"title": name, "column": {"type": TYPES[kind]}})

    generalizer = taught(pair(name, list(TYPES)[number % 3]) for number, name in enumerate(WORDS))
    spec, outcome = pair('x", "admin": "yes', "integer")
    assert first(generalizer, spec).outcome == outcome


def test_a_huge_number_is_copied_and_a_file_marker_in_a_value_gives_no_draft():
    generalizer = taught(
        ({"name": name, "size": 2**70 + n}, file(f"{name} = {2**70 + n}")) for n, name in enumerate(WORDS)
    )
    assert first(generalizer, {"name": "zulu", "size": 2**80}).outcome == file(f"zulu = {2**80}")
    assert first(generalizer, {"name": "x\n\0other.py\ny", "size": 1}) is None


def test_a_description_is_wrapped_as_in_the_examples():
    def pair(number):
        about = " ".join(WORDS[(number + n * n) % 12] + "xyz"[: n % 4] for n in range(9 + 2 * number))
        lines = textwrap.wrap(about, 60)
        return {"about": about}, file("/**\n" + "".join(f" * {line}\n" for line in lines) + " */")

    spec, outcome = pair(30)
    assert first(taught(map(pair, range(12))), spec).outcome == outcome


def test_answers_that_do_not_follow_from_their_specs_are_rarely_fitted_and_never_searched():
    generalizer, fits = Generalizer(), 0
    for number in range(200):
        prose = "\n".join(f"word{number}x{line} and more{number}y{line}" for line in range(10))
        generalizer.put(str(number), number, example_of(request({"entity": f"E{number}"}), file(prose)))
        fits += generalizer.due_fit() is not None
        refit(generalizer)
    assert fits < 16 and generalizer.steps < 1000
    assert first(generalizer, {"entity": "Other"}) is None


@pytest.mark.parametrize("generator", code_generators.TUNED)
def test_generators_of_different_styles_are_learned_from_one_batch(generator):
    pairs = [(spec, Outcome(files=files)) for spec, files in code_generators.nodes(generator, 90, seed=7)]
    generalizer = Generalizer()
    for number, (spec, outcome) in enumerate(pairs[:60]):
        generalizer.put(str(number), number, example_of(request(spec), outcome))
    refit(generalizer)
    drafts = [(first(generalizer, spec), outcome) for spec, outcome in pairs[60:]]
    assert sum(draft is not None and draft.outcome == outcome for draft, outcome in drafts) >= 27
