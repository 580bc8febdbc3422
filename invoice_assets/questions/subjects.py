"""What can be asked about: the rows of each subject and what they have, as SQL."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from sqlglot import exp

from invoice_assets.model.holds import HOLD_CODES, STATUSES
from invoice_assets.publishing.figures import PASSED_STATUSES
from invoice_assets.questions.query import Dimension, Subject


def literal(text: str) -> str:
    return exp.Literal.string(text).sql("spark")


def is_any(column: str, values: Iterable[str]) -> str:
    return f"{column} IN ({', '.join(map(literal, values))})"


@dataclass(frozen=True)
class Rows:
    name: str
    noun: Dimension
    """What one row is."""
    table: str
    listed: tuple[str, ...]
    """The columns of every list."""
    minor_units: Mapping[str, str] = field(default_factory=dict)
    measures: Mapping[str, str] = field(default_factory=dict)
    dimensions: Mapping[str, str] = field(default_factory=dict)
    states: Mapping[str, str] = field(default_factory=dict)


KEY = "USING (document_id, part)"
DATES = ("invoice_date", "due_date")
OF_DOCUMENTS = ("invoices", "lines", "documents")
ORDER_MEASURES = ("ordered", "billed", "remaining", "received_not_invoiced")
# Only `reconciliation` has all the rows in these states.
DOCUMENT_STATES = ("copy", "duplicate", "extraction_error", "not_an_invoice", "rejected", "untouched")
TIMES = {
    "day": "{0}",
    "week": "CAST(date_trunc('week', {0}) AS DATE)",
    "month": "date_format({0}, 'yyyy-MM')",
    "quarter": "concat(year({0}), '-Q', quarter({0}))",
    "year": "CAST(year({0}) AS STRING)",
}
NOT_HELD = [code for code in STATUSES if code not in HOLD_CODES]
STATES = {
    **{code: f"status = '{code}'" for code in NOT_HELD},
    "no_invoice_date": "invoice_date IS NULL",
    "held": f"NOT {is_any('status', NOT_HELD)}",
    "cleared": "is_cleared",
    "credit_note": "document_type = 'credit_note'",
    "no_order": "po_id IS NULL",
}
BILL = "concat(supplier_id, ' ', regexp_replace(upper(invoice_id), '[^A-Z0-9]', '')) AS bill"
INVOICES = Rows(
    *("invoices", "invoice", "invoices", ("invoice_id", "invoice_date", "status")),
    minor_units={
        **{measure: f"{measure}_minor" for measure in ("gross", "tax", "shipping", "discount")},
        "owed": "coalesce(payable_minor, gross_minor)",
        "net": "subtotal_minor",
        "gross_less_tax": "(gross_minor - coalesce(tax_minor, 0))",
        "gross_less_shipping": "(gross_minor - coalesce(shipping_minor, 0))",
    },
    measures={"invoice_date": "invoice_date"},
    dimensions=TIMES | {"status": "status", "hold": "hold", "order": "po_id"},
    states=STATES | {"copy": "false", "no_net": "subtotal_minor IS NULL", "no_tax": "tax_minor IS NULL"},
)
SUBJECTS: dict[Subject, Rows] = {
    "invoices": INVOICES,
    "lines": Rows(
        "invoice lines",
        "line",
        "invoices JOIN (SELECT document_id, part, line, item_code, description, quantity, unit_price, net_minor "
        f"FROM invoice_lines) AS lines {KEY}",
        ("invoice_id", "invoice_date", "description"),
        minor_units={"net": "net_minor"},
        measures={name: name for name in ("invoice_date", "quantity", "unit_price")},
        dimensions={**INVOICES.dimensions, "item": "description", "invoice": "concat(document_id, '#', part)"},
        states=INVOICES.states,
    ),
    "documents": replace(
        INVOICES,
        name="documents",
        noun="document",
        table="reconciliation",
        minor_units={"gross": "gross_minor"},
        states={
            **STATES,
            "copy": "duplicate_of IS NOT NULL",
            "untouched": f"({is_any('status', PASSED_STATUSES)} AND NOT is_touched)",
            "no_bill": "(duplicate_of IS NOT NULL OR status IN ('extraction_error', 'not_an_invoice'))",
        },
    ),
    "orders": Rows(
        *("order lines", "line", "po_balances", ("po_id", "po_line", "description")),
        minor_units={measure: f"{measure}_minor" for measure in ORDER_MEASURES},
        measures={"quantity": "ordered_quantity", "received_quantity": "received_quantity", "unit_price": "unit_price"},
        dimensions={"order": "po_id", "item": "description"},
        states={
            "open": "(is_closed IS NOT TRUE AND remaining_minor > 0)",
            "closed": "is_closed",
            "awaiting_receipt": "received_quantity < ordered_quantity",
        },
    ),
    "suppliers": Rows(
        *("listed suppliers", "supplier", "(SELECT *, name AS supplier_name FROM suppliers) AS listed"),
        listed=("supplier_id", "tax_id", "ibans"),
    ),
    "register": Rows(
        "bills in the ERP's register",
        "invoice",
        f"(SELECT *, {BILL} FROM posted_invoices WHERE is_void IS NOT TRUE) AS posted "
        f"LEFT JOIN (SELECT DISTINCT {BILL}, true AS has_document FROM invoices) AS known USING (bill)",
        ("invoice_id", "invoice_date"),
        measures={"gross": "gross_amount", "invoice_date": "invoice_date"},
        dimensions=TIMES,
        states={"no_document": "has_document IS NULL"},
    ),
}
