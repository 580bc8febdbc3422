"""A person's corrections to what was read."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from invoice_assets.model.invoice import Evidence, Invoice, InvoiceLine

TEXT_FIELDS = ("document_type", "supplier_name", "supplier_tax_id", "invoice_id", "currency")
DATE_FIELDS = ("invoice_date", "due_date")
AMOUNT_FIELDS = ("subtotal", "shipping", "fees", "discount", "tax", "gross")
LINE_NUMBER_FIELDS = ("quantity", "unit_price", "amount", "net_amount")
CORRECTABLE_FIELDS = (*TEXT_FIELDS, *DATE_FIELDS, *AMOUNT_FIELDS, "po_ids", "lines")


def apply_corrections(invoice: Invoice, corrections: Mapping[str, Any]) -> Invoice:
    """Values are as JSON stores them: text, ISO dates, decimal strings, a list of orders, or all the lines.

    A corrected field is no longer in doubt, even if its value stays the same.
    """
    corrected = replace(
        invoice,
        **{name: _parse(name, value) for name, value in corrections.items()},
        doubts=tuple(doubt for doubt in invoice.doubts if doubt.field not in corrections),
        evidence=invoice.evidence | {name: _evidence(invoice.evidence.get(name)) for name in corrections},
        has_all_lines=invoice.has_all_lines or bool(corrections.get("lines")),
    )
    if "currency" in corrections:
        corrected = replace(corrected, currency_candidates=())
    if "tax" in corrections:
        corrected = replace(corrected, taxes=())
    if corrected.error and corrected.invoice_id and corrected.gross is not None:
        keyed_type = corrected.document_type or ("credit_note" if corrected.gross < 0 else "invoice")
        corrected = replace(corrected, error=None, document_type=keyed_type)
    return corrected


def _parse(name: str, value: Any) -> Any:
    if name == "lines":
        return tuple(InvoiceLine(**{key: _parse(key, cell) for key, cell in line.items()}) for line in value or ())
    if name == "po_ids":
        return tuple(value or ())
    if value is None:
        return None
    if name in DATE_FIELDS:
        return date.fromisoformat(value)
    return Decimal(value) if name in AMOUNT_FIELDS or name in LINE_NUMBER_FIELDS else value


def _evidence(printed: Evidence | None) -> Evidence:
    return replace(printed or Evidence(None, None, "", ""), reason="Entered by a person")
