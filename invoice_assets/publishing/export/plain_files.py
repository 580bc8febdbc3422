"""The files that every batch has: its invoices and their lines, in major units."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

from invoice_assets.model.money import minor_digits, to_major
from invoice_assets.model.schema import TableRow
from invoice_assets.model.wording import plain_number
from invoice_assets.publishing.export.layout import Files
from invoice_assets.publishing.sheets import Worksheet, csv_bytes, workbook_bytes

NAMING = ("batch", "document_id", "part", "supplier_id", "invoice_id")
DESCRIBING = ("document_type", "supplier_name", "supplier_tax_id", "invoice_date", "due_date", "po_id", "currency")
AMOUNTS = ("subtotal_amount", "shipping_amount", "discount_amount", "tax_amount", "gross_amount")
LINE_TEXTS = ("line", "item_code", "description", "po_id", "po_line", "currency")
NUMBERS = {"quantity": "quantity", "unit_price": "unit_price", "tax_rate": "tax_rate_pct"}
INVOICE_HEADINGS_1 = (*NAMING, *DESCRIBING, *AMOUNTS)
LINE_HEADINGS_1 = (*NAMING, *LINE_TEXTS, "quantity", "unit_price", "amount", "net_amount")
INVOICE_HEADINGS_2 = (
    *INVOICE_HEADINGS_1,
    *("payable_amount", "withheld_amount", "prepaid_amount", "payment_method", "payment_reference", "rounding_amount"),
)
LINE_HEADINGS_2 = (*LINE_HEADINGS_1, "kind", "tax_rate", "tax_amount")
INVOICE_HEADINGS = (*INVOICE_HEADINGS_2, "due_date_source")
LINE_HEADINGS = (*LINE_HEADINGS_2, "account_code", "tax_code")


def plain_names(stem: str) -> tuple[str, str, str]:
    return f"{stem}-invoices.csv", f"{stem}-lines.csv", f"{stem}.xlsx"


def plain_files(stem: str, bills: Sequence[TableRow], *, has_codes: bool) -> Files:
    """A batch keeps the columns that it was made with."""
    headings: Sequence[str] = INVOICE_HEADINGS if has_codes else INVOICE_HEADINGS_2
    line_headings: Sequence[str] = LINE_HEADINGS if has_codes else LINE_HEADINGS_2
    nested = "bill_lines"
    if bills[0]["bill_lines"] is None:
        headings, line_headings, nested = INVOICE_HEADINGS_1, LINE_HEADINGS_1, "lines"
    line_rows = (bill | line | {"currency": bill["currency"]} for bill in bills for line in bill[nested])
    invoices = cache(lambda: _sheet("Invoices", headings, bills))
    lines = cache(lambda: _sheet("Lines", line_headings, line_rows))
    invoices_csv, lines_csv, workbook = plain_names(stem)
    return {
        invoices_csv: lambda: csv_bytes(invoices()),
        lines_csv: lambda: csv_bytes(lines()),
        workbook: lambda: workbook_bytes([invoices(), lines()]),
    }


def _sheet(title: str, headings: Sequence[str], rows: Iterable[TableRow]) -> Worksheet:
    cells = list(map(_cell_of, headings))
    return Worksheet(title, headings, [[cell(row) for cell in cells] for row in rows])


def _cell_of(heading: str) -> Callable[[TableRow], Any]:
    if heading.endswith("amount"):
        name = f"{heading.removesuffix('_amount')}_minor"
        return lambda row: None if row[name] is None else to_major(row[name], row["currency"])
    if name := NUMBERS.get(heading, ""):
        plain, is_money = cache(plain_number), heading == "unit_price"
        return lambda row: None if row[name] is None else plain(row[name], is_money * minor_digits(row["currency"]))
    return itemgetter(heading)
