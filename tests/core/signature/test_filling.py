import pytest

from tests.core.signature.samples import signature_of, work_for


def exported(signature, **work):
    return signature.fill(work_for(**work))["files"][0]["exports"]


def test_a_seed_has_the_new_work_s_names_and_one_member_an_item():
    signature = signature_of("a.go", "package a\ntype Invoice struct { ID int; Amount int; DueDate string }")
    assert exported(signature, entity="line item", fields=["unit_price"]) == [
        {
            "kind": "struct",
            "name": "LineItem",
            "members": [
                {"kind": "field", "name": "UnitPrice", "spec": {"name": "unit_price", "type": "string"}}
            ],
        }
    ]
    assert exported(signature, fields=[])[0]["members"] == []


@pytest.mark.parametrize("spec", [None, 3, [], {"entity": {"a": 1}}, {"entity": 10**3000}], ids=list("abcde"))
def test_what_the_work_lacks_stays_a_placeholder(spec):
    signature = signature_of("a.py", "class Invoice:\n  amount: int\n  due_date: str")
    assert signature.fill(work_for(input=spec)) == signature.describe()


def test_the_keys_of_a_map_are_a_list_of_names():
    spec = {"fields": {"amount": "Money", "due": "date"}}
    signature = signature_of(
        "a.py", "class A:\n  amount: Money\n  due: date\ndef f() -> Money: ...", input=spec
    )
    assert "amount" not in signature.model_dump_json()
    filled = exported(signature, input={"fields": {"unitPrice": "number"}})
    assert filled[0]["members"] == [{"kind": "field", "name": "unit_price", "spec": "number"}]


def test_a_list_within_a_list_follows_its_own_item():
    def spec(**models):
        return {"models": [{"name": name, "fields": fields} for name, fields in models.items()]}

    code = "class Cat:\n  paws: int\nclass Bird:\n  wings: int\n  beak: str"
    signature = signature_of("a.py", code, input=spec(Cat=["paws"], Bird=["wings", "beak"]))
    filled = exported(signature, input=spec(Car=["wheels"], Ship=["sails", "hull"]))
    assert {each["name"]: [field["name"] for field in each["members"]] for each in filled} == {
        "Car": ["wheels"],
        "Ship": ["sails", "hull"],
    }


def test_names_from_the_text_are_filled_from_a_text_that_is_worded_alike():
    signature = signature_of(
        "a.py", "class InvoiceService: ...", input=None, text="Write a service for invoices."
    )
    assert exported(signature, text="Write a service for line items.")[0]["name"] == "LineItemService"
    assert exported(signature, text="Quickly, a service for orders")[0]["name"].startswith("${text.")


def test_a_route_that_the_work_states_is_one_placeholder():
    signature = signature_of("a.js", "app.get('/cats/:id/toys', f)", input={"path": "/cats/{cat}/toys"})
    assert signature.members == {"route GET *"}
    assert signature.fill(work_for(input={"path": "/ships"}))["files"][0]["routes"] == ["GET /ships"]
