import pytest
from hypothesis import given
from hypothesis import strategies as st

from wellworn.core.naming import FORMS, words


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("HTTPServerV2", "http server v2"),
        ("userIDs", "user ids"),
        ("APIUsage", "api usage"),
        ("LINE_ITEM", "line item"),
        ("/line-items/{id}.json", "line items id json"),
        ("sha256Sum", "sha256 sum"),
        ("2010-04-01", "2010 04 01"),
        ("ÜberGröße", "über größe"),
        ("請求書_id", "請求書 id"),
        ("नाम_पता", "नाम पता"),
        ("__", ""),
    ],
)
def test_a_name_splits_into_its_words(name, expected):
    assert words(name) == expected.split()


@given(st.text("abAsB1_ "))
def test_a_letter_outside_ascii_changes_no_other_split(name):
    assert words(name + " é") == [*words(name), "é"]


@pytest.mark.parametrize(
    ("form", "name", "expected"),
    [
        ("snake", "LineItem", "line_item"),
        ("screaming", "line item", "LINE_ITEM"),
        ("camel", "Line-Item", "lineItem"),
        ("title", "line_item", "Line Item"),
        ("plural_kebab", "TaxCategory", "tax-categories"),
        ("plural_as_is", "TAX_CATEGORY", "TAX_CATEGORIES"),
        ("plural_as_is", "userID", "userIDs"),
        ("singular_pascal", "sales_people", "SalesPerson"),
        ("singular_as_is", "Addresses", "Address"),
    ],
)
def test_a_form_rewrites_a_name(form, name, expected):
    assert FORMS[form](name) == expected


@given(st.text())
def test_every_form_takes_any_text(text):
    assert all(isinstance(form(text), str) for form in FORMS.values())
