"""Through the real rules, as the figures start from their balances."""

import csv
from datetime import date

from click.testing import CliRunner

from fixtures.bill import Line
from invoice_assets.cli import main
from invoice_assets.orchestration.running import run_company
from invoice_assets.publishing.accruals import accrual_note
from tests.companies import drop_invoice

TABLES = {
    "suppliers": "supplier_id,name,account_code\nS1,Harrowgate Fasteners Ltd,300",
    "purchase_orders": """po_id,supplier_id,currency,line,description,quantity,unit_price,account_code
PO-4501,S1,GBP,1,Bolts,10,2.50,310
PO-4501,S1,GBP,2,Bolts,10,2.50,320
PO-4502,S1,GBP,1,Nuts,8,1.00,
PO-4503,S1,GBP,1,Rivets,5,3.00,""",
    "goods_receipts": """po_id,line,quantity,receipt_date
PO-4501,1,10,2025-12-10
PO-4501,2,6,2025-12-31
PO-4501,2,4,2026-01-02
po-4502,01,8,
PO-4502,1,-3,2026-01-05
PO-4503,1,5,2025-12-01""",
    "posted_invoices": """supplier_id,invoice_id,currency,gross_amount,invoice_date,po_id
S1,P-77,GBP,15,2026-01-20,PO-4503""",
}


def test_what_came_or_was_billed_after_the_day_is_left_out(company):
    for name, text in TABLES.items():
        (company.root / f"{name}.csv").write_text(text)
    for number, day, quantity in (("A-100", date(2025, 12, 15), 4), ("A-245", date(2026, 1, 14), 16)):
        lines = (Line("Bolts", quantity, "2.50"),)
        dates = {"invoice_date": day, "due_date": None}
        drop_invoice(
            company, f"{number}.pdf", number=number, po="PO-4501", lines=lines, notes=("Terms: Net 30",), **dates
        )
    generation = run_company(company)

    def as_of(day):
        output = CliRunner().invoke(main, ["accruals", str(company.root), "--as-of", day]).stdout
        names = ("po_id", "account_code", "quantity", "undated_quantity", "amount")
        return [" ".join(row[name] for name in names) for row in csv.DictReader(output.splitlines())]

    assert as_of("2025-12-31") == [
        "PO-4501 310 6 0 15.00",
        "PO-4501 320 6 0 15.00",
        "PO-4502 300 8 8 8.00",
        "PO-4503 300 5 0 15.00",
    ]
    assert as_of("2026-01-31") == ["PO-4502 300 5 8 5.00"]
    assert accrual_note(generation.read, date(2026, 1, 31)).startswith("To accrue as of 2025-12-31: 53.00 GBP")
    assert "Due on 2026-01-14" in CliRunner().invoke(main, ["decide", str(company.root), "A-100.pdf"]).stdout
