"""QuickBooks Online's file for "Import data, Bills"."""

from collections.abc import Iterator

from invoice_assets.model.money import to_major
from invoice_assets.model.schema import TableRow
from invoice_assets.publishing.export.import_sheets import (
    COLLECTED,
    Cells,
    ImportSheet,
    description,
    payable_lines,
    sheet_obstacles,
)
from invoice_assets.publishing.export.layout import Layout

HEADINGS = (
    *("Bill no.", "Supplier", "Bill Date", "Due Date", "Memo", "Account", "Line Description", "Line Amount"),
    *("Line Tax Code", "Line Tax Amount", "Currency"),
)
LONGEST_NUMBER = 21
# A file must have fewer than 1,000, with its headings.
MOST_ROWS = 998


def obstacles(bill: TableRow, layout: Layout) -> Iterator[str]:
    if min(bill["gross_minor"], bill["payable_minor"]) < 0:
        yield "QuickBooks imports no credit notes: export it as csv, and enter it there as a supplier credit"
        return
    yield from sheet_obstacles(bill, layout, needs_tax_codes=not layout.is_us_edition)
    if len(bill["invoice_id"]) > LONGEST_NUMBER:
        yield f"QuickBooks takes a number of at most {LONGEST_NUMBER} characters"
    if len(payable_lines(bill, layout)) > MOST_ROWS:
        yield f"QuickBooks takes at most {MOST_ROWS} lines in a file"


def _rows(bill: TableRow, layout: Layout) -> Iterator[Cells]:
    """The US edition has no tax on bills: sales tax is part of the cost."""
    currency, notes = bill["currency"], (bill["po_id"], COLLECTED.get(bill["payment_method"]))
    for line in payable_lines(bill, layout):
        net, tax = (to_major(line[name], currency) for name in ("net_minor", "tax_minor"))
        amounts = {"Line Amount": net, "Line Tax Code": line["tax_code"], "Line Tax Amount": tax}
        yield {
            "Bill no.": bill["invoice_id"],
            "Supplier": bill["supplier_name"],
            "Bill Date": layout.day(bill["invoice_date"]),
            "Due Date": layout.day(bill["due_date"]),
            "Memo": ". ".join(filter(None, notes)),
            "Account": line["account_code"],
            "Line Description": description(line),
            "Currency": currency,
            **({"Line Amount": net + tax} if layout.is_us_edition else amounts),
        }


files = ImportSheet(HEADINGS, _rows, most_rows=MOST_ROWS, most_bills=100).files
