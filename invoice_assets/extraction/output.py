"""An invoice as `extract --json` prints it."""

from dataclasses import fields, is_dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from invoice_assets.model.invoice import Invoice
from invoice_assets.model.totals import check_totals
from invoice_assets.values.accounts import first_iban

FIELDS = (
    *("part", "first_page", "last_page", "document_type", "supplier_name", "supplier_tax_id", "invoice_id"),
    *("invoice_date", "due_date", "currency", "currency_candidates", "po_ids", "cited_invoice_id"),
    *("replacement_notice", "delivery_ids", "site_ids", "billing_period", "period_start", "period_end", "subtotal"),
    *("shipping", "fees", "discount", "tax", "taxes", "withholding", "rounding", "gross", "final_rounding"),
    *("deductions", "prepaid", "payable", "amount_due", "payment_method", "payment_reference", "payment_notice"),
    *("payment_terms", "bank_accounts", "payee", "lines", "set_aside"),
)


def invoice_to_json(invoice: Invoice, document_id: str) -> dict[str, Any]:
    is_other = invoice.document_type == "other"
    mismatch = None if is_other else check_totals(invoice).mismatch
    holds = {"not_an_invoice": is_other, "needs_review": invoice.doubts and not is_other, "total_mismatch": mismatch}
    return {
        "document_id": document_id,
        **{name: _plain(getattr(invoice, name)) for name in FIELDS},
        "iban": first_iban(invoice.bank_accounts),
        "evidence": {
            name: {"page": item.page, "box": _plain(item.box), "text": item.text, "reason": item.reason}
            for name, item in invoice.evidence.items()
        },
        "holds": [code for code, applies in holds.items() if applies],
        "doubts": [{"field": doubt.field, "reason": doubt.reason} for doubt in invoice.doubts],
        "mismatch": mismatch,
        "error": invoice.error,
    }


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, date):
        return value.isoformat()
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    return list(map(_plain, value)) if isinstance(value, tuple) else value
