"""Xero's file for "Import bills and credit notes"."""

from collections.abc import Iterator
from decimal import Decimal

from invoice_assets.model.money import to_major
from invoice_assets.model.schema import TableRow
from invoice_assets.model.wording import decimals_of, plain_number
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
    *("*ContactName", "EmailAddress", "POAddressLine1", "POAddressLine2", "POAddressLine3", "POAddressLine4", "POCity"),
    *("PORegion", "POPostalCode", "POCountry", "*InvoiceNumber", "*InvoiceDate", "*DueDate", "Total"),
    *("InventoryItemCode", "Description", "*Quantity", "*UnitAmount", "*AccountCode", "*TaxType", "TaxAmount"),
    *("TrackingName1", "TrackingOption1", "TrackingName2", "TrackingOption2", "Currency"),
)
LONGEST_NAME = 255
CENT = Decimal("0.01")


def obstacles(bill: TableRow, layout: Layout) -> Iterator[str]:
    yield from sheet_obstacles(bill, layout, needs_tax_codes=True)
    if max(len(bill["invoice_id"]), len(bill["supplier_name"] or "")) > LONGEST_NAME:
        yield f"Xero takes a name or a number of at most {LONGEST_NAME} characters"


def _rows(bill: TableRow, layout: Layout) -> Iterator[Cells]:
    """A credit note is a bill with negative unit amounts. No item code is given, as Xero would create the item."""
    currency = bill["currency"]
    for index, line in enumerate(payable_lines(bill, layout)):
        net, quantity, words = to_major(line["net_minor"], currency), abs(line["quantity"] or 1), description(line)
        quantity = plain_number(Decimal(quantity))
        # Xero works the line out from these two, and may round either to two decimals.
        if decimals_of(quantity) > 2 or (net / quantity) % CENT:
            words, quantity = f"{words} (quantity {quantity})", Decimal(1)
        if index == 0 and bill["payment_method"] in COLLECTED:
            words = f"{words}. {COLLECTED[bill['payment_method']]}"
        yield {
            "*ContactName": bill["supplier_name"],
            "*InvoiceNumber": bill["invoice_id"],
            "*InvoiceDate": layout.day(bill["invoice_date"]),
            "*DueDate": layout.day(bill["due_date"] or bill["invoice_date"]),
            "Total": to_major(bill["payable_minor"], currency),
            "Description": words,
            "*Quantity": quantity,
            "*UnitAmount": (net / quantity).quantize(CENT),
            "*AccountCode": line["account_code"],
            "*TaxType": line["tax_code"],
            "TaxAmount": to_major(line["tax_minor"], currency),
            "Currency": currency,
        }


files = ImportSheet(HEADINGS, _rows, most_rows=500, most_bills=500).files
