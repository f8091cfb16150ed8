"""Learned generators through the API."""

from bench import code_generators
from wellworn import Client

FIELDS = "drafts { files { path content } }"


def drafts(api, spec, project="shop"):
    work = api.work(project, nodeType="schema", input=spec)
    return [draft["files"] for draft in api.match(work, fields=FIELDS)["drafts"]]


def record(api, spec, files, project="shop", **fields):
    return api.record(api.work(project, nodeType="schema", input=spec), files=files, **fields)["impl"]["id"]


def test_first_drafts_are_exact_once_the_generator_is_learned(api):
    nodes = list(code_generators.nodes(code_generators.express_router, 50, seed=3))
    api.record_all(api.run(api.work(nodeType="schema", input=s), files=files) for s, files in nodes[:38])
    for spec, files in nodes[38:40]:
        record(api, spec, files)
    assert sum(drafts(api, spec)[:1] == [files] for spec, files in nodes[40:]) >= 9


def test_a_type_that_no_run_had_is_never_copied_into_an_import(api):
    def spec(entity, *fields):
        return {"entity": entity, "fields": [{"name": name, "type": kind} for name, kind in fields]}

    content = (
        "from datetime import date\nfrom pydantic import BaseModel, EmailStr\n\n\n"
        "class User(BaseModel):\n    email: EmailStr\n    born: date\n"
    )
    record(
        api, spec("User", ("email", "EmailStr"), ("born", "date")), [{"path": "user.py", "content": content}]
    )
    assert drafts(api, spec("Event", ("starts", "datetime"), ("seats", "integer"))) == []
    (files, *_) = drafts(api, spec("Guest", ("email", "EmailStr"), ("born", "date")))
    assert files[0]["content"] == content.replace("User", "Guest")


def test_a_table_entry_comes_only_from_runs_that_are_accepted_visible_and_not_erased(api):
    def node(entity, *kinds):
        fields = [{"name": f"{entity.lower()}_{'abc'[n]}", "type": kind} for n, kind in enumerate(kinds)]
        types = {"text": "str", "number": "int", "sealed": "Hidden"}
        lines = [f"class {entity}:", *(f"    {field['name']}: {types[field['type']]}" for field in fields)]
        return {"entity": entity, "fields": fields}, [{"path": "model.py", "content": "\n".join(lines)}]

    def offered():
        return files in drafts(api, asked, "shop/dev")

    asked, files = node("Safe", "number", "text", "sealed")
    for known in (node("Cart", "text"), node("Order", "number", "text"), node("Item", "text", "number")):
        record(api, *known, "shop/dev/nightly")
    record(api, *node("Box", "sealed"), "shop/dev/nightly", verdict=None)
    assert not offered()
    vault = record(api, *node("Vault", "sealed", "text"), "shop/dev/nightly")
    assert offered()
    assert drafts(api.with_key("shop/dev/weekly"), asked, "shop/dev/weekly") == []
    Client(api.url, api.key).erase(vault)
    assert not offered()
