import base64
from collections import Counter
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from lxml import etree

from fixtures.drawing import Bill, draw_pdf
from fixtures.electronic import write_email
from invoice_assets.extraction.einvoice import parse_einvoices
from invoice_assets.model.invoice import Buyer
from invoice_assets.model.totals import check_totals
from invoice_assets.records.batches import exports_table
from invoice_assets.records.originals import store_original
from tests.publishing.bills import SETTINGS, SUPPLIER, bill, exported, line, rows_of
from tests.review.literal_reports import FORMULA, MARKUP, publish_invoices

DEDUCTIONS = 'account_codes = { withheld = "830", prepaid = "620" }\n'


def awkward_bills():
    return [
        bill("credit", line("Bolts", "-30", quantity=-3), cited_invoice_id="N-plain"),
        bill("deducted", deductions=Decimal(15), prepaid=Decimal(50), payment_reference="RF18"),
        bill("rounded", line("Oil", "10.01", 5), rounding=Decimal("0.02"), final_rounding=Decimal("-0.03")),
        bill("thirds", line(f"{FORMULA}\x0b{MARKUP}", "10", quantity=3), line("Pallet back", "-4", 0, -1)),
    ]


@pytest.fixture
def publish(company):
    def with_settings(bills, settings=""):
        company.settings_file.write_text(SETTINGS + settings)
        publish_invoices(company, bills, suppliers=[SUPPLIER])

    return with_settings


def test_xeros_rows_make_each_bills_payable_amount_exactly(company, cli, publish):
    publish(awkward_bills(), DEDUCTIONS)
    assert "Dates are DD/MM/YYYY" in cli("export", "--format", "xero").stderr
    rows, totals = exported(company, "-xero.csv"), Counter()
    for row in rows:
        assert all(value for heading, value in row.items() if heading.startswith("*"))
        assert Decimal(row["*Quantity"]) > 0 and Decimal(row["*UnitAmount"]).as_tuple().exponent == -2
        totals[row["*InvoiceNumber"]] += Decimal(row["*Quantity"]) * Decimal(row["*UnitAmount"])
        totals[row["*InvoiceNumber"]] += Decimal(row["TaxAmount"])
    assert list(totals.values()) == [-36, 55, Decimal("10.50"), 8]
    assert [rows[0][name] for name in ("*InvoiceDate", "*DueDate", "*Quantity")] == ["17/03/2026", "17/03/2026", "3"]
    assert [(row["*AccountCode"], row["*TaxType"]) for row in rows[1:4]] == [
        ("400", "T20"),
        ("830", "T0"),
        ("620", "T0"),
    ]
    assert rows[-2]["Description"] == f"'{FORMULA} {MARKUP} (quantity 3)"


@pytest.mark.parametrize(
    ("format", "changes", "reason"),
    [
        ("xero", {"supplier_id": "S9"}, "No account code for line 1"),
        ("xero", {"taxes": [], "tax": Decimal("21.37"), "gross": Decimal("121.37")}, "No tax code for line 1"),
        ("xero", {"due_date": None}, "no due date"),
        ("xero", {"deductions": Decimal(15)}, "15.00 EUR is withheld"),
        ("xero", {"currency": "KWD", "gross": Decimal("120.005")}, "two decimals"),
        ("quickbooks", {"invoice_id": "N" * 22}, "at most 21"),
        ("quickbooks", {"gross_minor": -100, "gross": Decimal(-1), "tax": None}, "no credit notes"),
        ("ubl", {"invoice_date": None}, "no date"),
        ("ubl", {"document_type": "credit_note"}, "correct its type"),
    ],
)
def test_what_a_format_cannot_take_stays_behind_with_a_reason(company, cli, publish, format, changes, reason):
    publish([bill("good"), bill("odd") | changes])
    assert reason in cli("export", "--format", format).stderr.partition("  odd: ")[2]
    assert exports_table(company)["document_id"].to_pylist() == ["good"]
    assert "Batch 2: 1 invoice" in cli("export").stderr


@pytest.mark.parametrize(("format", "sizes"), [("xero", [498, 255]), ("quickbooks", [300, 300, 153])])
def test_files_keep_within_the_limits_and_never_repeat_a_number(company, cli, publish, format, sizes):
    lines = [line(name, "10") for name in "abc"]
    publish([bill("0", *lines, invoice_id="n-001"), *(bill(f"{number:03}", *lines) for number in range(1, 251))])
    cli("export", "--format", format)
    files = [rows_of(path) for path in sorted(company.records.rglob(f"*-{format}.csv"))]
    assert list(map(len, files)) == sizes
    assert [next(value for value in rows[0].values() if "-" in value) for rows in files[:2]] == ["n-001", "N-001"]


@pytest.mark.parametrize(
    ("currency", "settings", "cells"),
    [
        ("GBP", "", ["17/03/2026", "100.00", "T20", "20.00"]),
        ("USD", "", ["03/17/2026", "120.00", "", ""]),
        ("USD", "us_edition = false", ["17/03/2026", "100.00", "T20", "20.00"]),
    ],
)
def test_quickbooks_has_two_editions(company, cli, publish, currency, settings, cells):
    publish([bill("a", currency=currency)], settings)
    cli("export", "--format", "quickbooks")
    [row] = exported(company, "-quickbooks.csv")
    assert [row[name] for name in ("Bill Date", "Line Amount", "Line Tax Code", "Line Tax Amount")] == cells


def test_our_reader_gives_back_what_went_into_ubl(company, cli, publish):
    publish(bills := awkward_bills())
    cli("export", "--format", "ubl")
    for stated, path in zip(bills, sorted(company.records.rglob("*.xml")), strict=True):
        [read] = parse_einvoices(path.read_bytes(), Buyer())
        names = "document_type invoice_id invoice_date due_date gross tax deductions prepaid final_rounding"
        for name in (*names.split(), "supplier_name", "currency", "cited_invoice_id", "payment_reference"):
            assert getattr(read, name) == stated.get(name), name
        assert (read.error, read.doubts, check_totals(read).mismatch) == (None, (), None)
        for line_read, line_stated in zip(read.lines, stated["lines"], strict=False):
            assert all(getattr(line_read, name) == line_stated[name] for name in ("amount", "quantity", "tax_rate_pct"))


def test_ubl_embeds_the_invoices_own_attachment(company, cli, publish):
    pdfs = {name: draw_pdf(Bill(number=name)) for name in ("one.pdf", "two.pdf")}
    sha256 = store_original(company, write_email(pdfs))
    publish([bill("mail.eml", sha256=sha256, part=2, first_page=2, last_page=2)])
    path = cli("export", "--format", "ubl").stdout.splitlines()[-1]
    embedded = etree.parse(path).find(".//{*}EmbeddedDocumentBinaryObject")
    assert (embedded.get("mimeCode"), embedded.get("filename")) == ("application/pdf", "two.pdf")
    assert base64.b64decode(embedded.text) == pdfs["two.pdf"]


def test_a_batch_comes_again_as_it_was_or_in_another_format(company, cli, publish, tmp_path):
    publish([bill("a", due_date=date(2026, 4, 1)), bill("credit", line("Bolts", "-30"))])
    *_, first = cli("export", "--format", "xero").stdout.splitlines()
    company.settings_file.write_text("[export]\nus_edition = true")
    *_, again = cli("export", "--again", 1, "--to", tmp_path / "erp").stdout.splitlines()
    assert again != first and Path(again).read_bytes() == Path(first).read_bytes()
    assert "credit: QuickBooks imports no" in cli("export", "--again", 1, "--format", "quickbooks").stderr
    assert [row["Due Date"] for row in exported(company, "-quickbooks.csv")] == ["04/01/2026"]
