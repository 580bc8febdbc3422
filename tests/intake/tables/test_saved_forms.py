"""The same table, as different people and programs save it."""

from datetime import date
from decimal import Decimal

import pytest

from invoice_assets.model.errors import UserError

HEADER = "supplier_id,invoice_id,currency,gross_amount\n"
FIRST, SECOND = "Müller & Söhne,000123,EUR,1250.50\n", "S2,CN-4,GBP,-20\n"
CLEAN = HEADER + FIRST + SECOND
COLUMNS = "supplier_id invoice_id currency gross_amount"
EXPECTED = [("Müller & Söhne", "000123", "EUR", Decimal("1250.50")), ("S2", "CN-4", "GBP", -20)]

FORMS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "a minus sign in UTF-8": CLEAN.replace("-20", "−20"),
    "separate accents": CLEAN.replace("ü", "u\u0308"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("1250.50", "1.250,50"),
    "a sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "no last line end": CLEAN.rstrip(),
    "padding": CLEAN.replace(",", " , "),
    "a list with bars": "-----\n" + "".join(f"|{line.replace(',', '|')}|\n-----\n" for line in CLEAN.splitlines()),
    "titles": "Bills, by supplier\nFrom,2026-01-01\n\n" + CLEAN,
    "headings as words": "Vendor,Invoice No.,CURRENCY ,*Total\n" + FIRST + SECOND,
    "a row of units": HEADER + ",,-,$\n" + FIRST + SECOND,
    "a header on each page": HEADER + FIRST + "\n" + HEADER + SECOND,
    "a total": CLEAN + "Total,,,1230.50\n",
    "a total without a label": CLEAN + ",,,1230.50\n",
    "totals by currency": CLEAN + ",,EUR,1250.50\n,,GBP,-20\n",
    "subtotals": HEADER + FIRST + "Müller & Söhne Total,,,1250.50\n" + SECOND + "S2 Total,,,-20\n",
    "notes": HEADER + FIRST + "# checked by accounts\n" + SECOND + ",,,\n(2 rows)\nEnd of the report\n",
    "a separator after each row": HEADER + (FIRST + SECOND).replace("\n", ",\n"),
    "guarded zeros": CLEAN.replace("000123", '="000123"'),
    "currency names": CLEAN.replace("EUR", "Euro").replace("GBP", "£"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_reads_as_the_clean_file(load, form):
    assert load("posted_invoices", FORMS[form]).values(COLUMNS) == EXPECTED


def test_short_utf8_is_not_taken_for_windows_1252(load):
    text = "supplier_id,invoice_id,currency,gross_amount\nS1,A,EUR,5086.80\nS1,CN-4,GBP,−120.50\n"
    assert load("posted_invoices", text).values("gross_amount")[1] == Decimal("-120.50")


def test_a_workbooks_numbers_and_dates_are_never_ambiguous(load, workbook):
    rows = [["po_id", "line", "quantity", "receipt_date"], [4500001234, 10, 1.234, date(2026, 2, 1)]]
    assert load("goods_receipts", workbook([["Read me"]], rows)).values("po_id line quantity receipt_date") == [
        ("4500001234", "10", Decimal("1.234"), date(2026, 2, 1))
    ]


def test_rows_are_numbered_as_the_spreadsheet_shows_them(load, workbook):
    rows = [["po_id", "line", "quantity"], ["P1", 1, 5], [], ["P1", 2, "many"]]
    problems = load("goods_receipts", workbook(rows, first_row=3, first_column=2)).problems
    assert problems == [(7, "quantity 'many' is not a number")]


def test_a_table_on_two_sheets_is_refused(load, workbook):
    rows = [["po_id", "line", "quantity"], ["P1", 1, 5]]
    with pytest.raises(UserError, match="several sheets: Sheet1, Sheet2"):
        load("goods_receipts", workbook(rows, rows))


@pytest.mark.parametrize("content", ["", "\n\n", HEADER])
def test_an_empty_table_has_no_rows(load, content):
    assert load("posted_invoices", content).values(COLUMNS) == []


def test_a_missing_column_is_refused_with_the_columns_found(load):
    with pytest.raises(UserError, match=r"suppliers\.csv has no column for name\. Row 2 has: 'supplier_id', 'Firma'"):
        load("suppliers", "Export\nsupplier_id;Firma\nS1;Acme\n")


def test_settings_map_headings_and_give_a_currency(load):
    columns = {"supplier_id": "Kreditor", "invoice_id": "Beleg", "gross_amount": "Betrag", "invoice_date": ""}
    result = load("posted_invoices", "Kreditor;Beleg;Betrag;Date\n7;R1;5,00;soon\n", columns=columns, currency="eur")
    assert result.values(COLUMNS) == [("7", "R1", "EUR", 5)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"columns": {"total": "Sum"}}, "has no column total"),
        ({"columns": {"po_id": "Bestellung"}}, r'no column for po_id \("Bestellung"\)'),
        ({"currency": "XYZ"}, "'XYZ' is not an ISO 4217 code"),
    ],
)
def test_a_setting_that_cannot_apply_is_refused(load, settings, message):
    with pytest.raises(UserError, match=message):
        load("posted_invoices", CLEAN, **settings)


def test_two_columns_under_one_heading_must_agree(load):
    text = "po_id,line,quantity,quantity\nP1,1,5,5\n"
    assert load("goods_receipts", text).values("quantity") == [5]
    with pytest.raises(UserError, match="two columns headed 'quantity', which differ in row 3"):
        load("goods_receipts", text + "P1,2,5,3\n")


def test_a_stray_quotation_mark_does_not_swallow_rows(load):
    with pytest.raises(UserError, match="line 2: a quotation mark is not closed"):
        load("posted_invoices", HEADER + '"' + FIRST + SECOND)
    with pytest.raises(UserError, match="line 1: a quotation mark is not closed"):
        load("posted_invoices", '"' + CLEAN)


def test_a_table_far_down_its_file_is_not_taken_for_an_empty_one(load):
    with pytest.raises(UserError, match="no header in its first 100 rows"):
        load("posted_invoices", "\n" * 200 + CLEAN)


@pytest.mark.parametrize("supplier", ["Total", "Total Energies", "#1 Plumbing", "Sum"])
def test_a_supplier_is_not_taken_for_a_total_or_a_comment(load, supplier):
    assert load("posted_invoices", f"{CLEAN}{supplier},12345,EUR,50\n").values("supplier_id")[2] == supplier
