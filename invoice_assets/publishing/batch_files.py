"""The files of a batch, in major units, for the ERP to import."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import cache
from typing import Any

from invoice_assets.model.company import Company
from invoice_assets.model.money import minor_digits, to_major
from invoice_assets.publishing.sheets import Sheet, csv_bytes, plain_number, workbook_bytes
from invoice_assets.records.batches import batch_invoices, live_batch

NAMING = ("batch", "document_id", "part", "supplier_id", "invoice_id")
DESCRIBING = ("document_type", "supplier_name", "supplier_tax_id", "invoice_date", "due_date", "po_id", "currency")
AMOUNTS = ("subtotal", "shipping", "discount", "tax", "gross")
LINE_TEXTS = ("line", "item_code", "description", "po_id", "po_line", "currency")


def batch_name(number: int) -> str:
    return f"batch-{number:04d}"


def batch_file_names(number: int) -> tuple[str, str, str]:
    name = batch_name(number)
    return f"{name}-invoices.csv", f"{name}-lines.csv", f"{name}.xlsx"


def batch_files(company: Company, number: int) -> dict[str, Callable[[], bytes]]:
    """What makes each file's bytes, by the file's name."""
    live_batch(company, number)
    frozen = batch_invoices(company, number).to_pylist()
    invoices, lines = cache(lambda: _invoices(frozen)), cache(lambda: _lines(frozen))
    invoices_csv, lines_csv, workbook = batch_file_names(number)
    return {
        invoices_csv: lambda: csv_bytes(invoices()),
        lines_csv: lambda: csv_bytes(lines()),
        workbook: lambda: workbook_bytes([invoices(), lines()]),
    }


def _invoices(frozen: list[dict[str, Any]]) -> Sheet:
    rows = [
        [*(invoice[name] for name in (*NAMING, *DESCRIBING)), *(_major(invoice, name) for name in AMOUNTS)]
        for invoice in frozen
    ]
    return Sheet("Invoices", (*NAMING, *DESCRIBING, *(f"{name}_amount" for name in AMOUNTS)), rows)


def _lines(frozen: list[dict[str, Any]]) -> Sheet:
    rows = [
        [
            *(invoice[name] for name in NAMING),
            *(line[name] for name in LINE_TEXTS),
            _unpadded(line["quantity"], 0),
            _unpadded(line["unit_price"], minor_digits(line["currency"])),
            _major(line, "amount"),
            _major(line, "net"),
        ]
        for invoice in frozen
        for line in invoice["lines"]
    ]
    return Sheet("Lines", (*NAMING, *LINE_TEXTS, "quantity", "unit_price", "amount", "net_amount"), rows)


def _major(row: Mapping[str, Any], name: str) -> Decimal | None:
    minor = row[f"{name}_minor"]
    return None if minor is None else to_major(minor, row["currency"])


def _unpadded(number: Decimal | None, digits: int) -> Decimal | None:
    return None if number is None else plain_number(number, digits)
