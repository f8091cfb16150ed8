import pytest

from tests.core.signature.samples import signature_for, signature_of


def members(content, path="a.py", **work):
    return signature_of(path, content, **work).members


def test_each_part_of_a_declaration_is_a_member():
    assert signature_for("nest").members == {
        "import @nestjs/common",
        "class *Controller",
        "base *Controller: Base<*>",
        "base *Controller: OnInit",
        "decorator *Controller: Controller",
        "method *Controller.constructor",
        "parameter *Controller.constructor.#1: *",
        "method *Controller.findOne",
        "parameter *Controller.findOne.#1: scalar",
        "parameter *Controller.findOne.#2: number | string",
        "returns *Controller.findOne: Promise<* | null>",
        "method *Controller.create",
        "parameter *Controller.create.#1: *",
        "route GET /*/{}",
        "route POST /*",
    }


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("def f(a: str): ...", "def f(b: int = 1): ..."),
        ("def f() -> Optional[List[str]]: ...", "def f() -> (None | list[str]): ..."),
        ("def f() -> Union[A, B, None]: ...", "def f() -> 'A | None': ..."),
        ("def f() -> A | Any: ...", "def f() -> Annotated[B, 1]: ..."),
        ("x: Literal['a', 'b']", "x: Literal['c']"),
    ],
)
def test_spellings_of_one_structure_are_equal(one, other):
    head = "from typing import Annotated, Any, List, Literal, Optional, Union\nfrom .own import A, B\n"
    assert members(head + one) == members(head + other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("def f(*, a: str): ...", "def f(*, b: str): ..."),
        ("def f(a: str): ...", "def f(a: bool): ..."),
        ("def f() -> str: ...", "def f() -> int: ..."),
        ("def f() -> Any | None: ...", "def f() -> None: ..."),
        ("class A(B): ...", "class A(C): ..."),
    ],
)
def test_other_structures_differ(one, other):
    assert members(one) != members(other)


def test_only_exports_public_methods_and_routes_modify_the_surface():
    def surface(body):
        return signature_of("a.py", f"class A:\n  def get(self): ...\n  {body}").surface

    assert surface("size: int") == surface("def _load(self): ...") == {"class A", "method A.get"}
    assert surface("def load(self): ...") == {"class A", "method A.get", "method A.load"}


def test_a_field_that_shares_a_common_word_leaves_other_names_alone():
    code = "class A:\n  to: str\n  from_: str\n  def to_dict(self): ...\n  def from_dict(cls): ..."
    assert members(code, fields=["to", "from"]) == {
        "class A",
        "field A.*",
        "method A.to_dict",
        "method A.from_dict",
    }


def test_one_field_of_many_is_no_mirror():
    signature = signature_of("a.py", "def find_by_amount(id: int): ...")
    assert signature.members == {"function find_by_*", "parameter find_by_*.#1: scalar"}
    assert "each" not in str(signature.describe())


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a.py", "class A(Enum):\n  SECRET = 1\nx: Literal[A.SECRET]"),
        ("a.py", "from typing import Literal as L\nx: L['secret']\ny = 'secret'.upper()"),
        ("a.py", "@app.post('/hooks/secret8f3a91c2')\ndef hook(): ..."),
        ("a.py", "from invoices.models import Secret\ndef get_invoice() -> Secret: ..."),
        ("a.py", "from shop.db import Secret\nx: Secret"),
        ("a.ts", "import { Invoice } from '@prisma/client'; export function getInvoice(): Invoice {}"),
        ("a.ts", "import { Secret } from '@acme/secret'; export let a: Secret"),
        ("a.ts", "export let a: import('./secret').Secret"),
        ("a.js", "export class A extends mixin({ secret: 1 }) {}"),
        ("A.java", "enum A { SECRET { void secret() {} } }"),
        ("secret/secret.go", "package a\nfunc F() {}"),
    ],
)
def test_content_does_not_leak(path, content):
    stored = signature_of(path, content).model_dump_json().lower()
    assert not any(word in stored for word in ("secret", "invoice", "shop", "acme"))


def test_a_stated_dependency_is_a_third_party_s():
    code = "import stripe\nclass StripeClient: ..."
    assert "import stripe" not in members(code, entity="Stripe")
    assert "import stripe" in members(code, entity="Stripe", dependencies=["stripe@12"])
