"""Whole documents. In layouts/, each is `=== what it shows`, the page, `---`, and what a reader of it would key in."""

from pathlib import Path

import pytest

from fixtures.typeset import typed_pages
from invoice_assets.extraction.output import invoice_to_json
from invoice_assets.model.signs import SIGNED_FIELDS
from tests.typeset import invoice_in

MONEY = (*SIGNED_FIELDS, "payable")
LAYOUTS = [pytest.param(page, key, id=name) for name, page, key in typed_pages(Path(__file__).with_name("layouts"))]


def keyed(invoice):
    """In the terms of the keys, where `false` stands for a value that the page does not give."""
    fields = invoice_to_json(invoice, "") | {name: getattr(invoice, name) for name in MONEY}
    fields |= {
        "lines": [[line.description, line.amount] for line in invoice.lines],
        "quantities": [[line.quantity, line.unit_price] for line in invoice.lines],
        "codes": [line.item_code for line in invoice.lines],
        "line_orders": [line.po_id for line in invoice.lines],
        "line_rates": [line.tax_rate_pct is not None and line.tax_rate_pct for line in invoice.lines],
        "taxes": [[tax.rate_pct, tax.base, tax.amount] for tax in invoice.taxes],
        "is_paid": invoice.payment_notice is not None,
    }
    return {name: False if value is None else value for name, value in fields.items()}


@pytest.mark.parametrize(("page", "key"), LAYOUTS)
def test_the_page_is_read_as_keyed(page, key):
    key = {"holds": [], "error": False, "is_paid": False} | key
    found = keyed(invoice_in(page))
    if key.pop("may_be_held", False):  # the values are right, though the page gives little to go by
        del key["holds"]
    assert {name: found[name] for name in key} == key, (found["doubts"], found["mismatch"])
