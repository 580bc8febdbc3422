import zipfile
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import lxml.html
from python_calamine import CalamineWorkbook

from invoice_assets.model.money import MAX_MINOR
from invoice_assets.publishing import report_rows
from invoice_assets.publishing.generations import REPORT, WORKBOOK
from invoice_assets.publishing.summary import summarize, summary_markdown, summary_text
from tests.review.literal_reports import FORMULA, MARKUP, invoice, publish_invoices


def report(company, invoices, previous=None, **tables):
    return publish_invoices(company, invoices, previous, with_report=True, **tables)


def sheet(generation, title):
    return (
        CalamineWorkbook.from_path(generation.file(WORKBOOK))
        .get_sheet_by_name(title, load_merged_cells=False)
        .to_python()
    )


def page(generation):
    return lxml.html.fromstring(generation.file(REPORT).read_bytes())


def test_an_empty_company_has_a_report(company):
    assert "No invoices yet" in page(report(company, [])).text_content()


def test_currencies_stay_apart_and_a_copy_adds_no_amount(company):
    generation = report(
        company,
        [
            invoice("a"),
            invoice("credit", gross_minor=-2000),
            invoice("yen", "released", 500, currency="JPY", is_touched=True),
            invoice("original", "duplicate_invoice", 7000),
            invoice("copy", "duplicate_invoice", 7000, duplicate_of="original"),
            invoice("sent", "exported"),
        ],
    )
    assert sheet(generation, "Cleared and held")[3:] == [["EUR", 2, 100, 1, 70], ["JPY", 1, 500, 0, 0]]
    assert sheet(generation, "Spend by month")[3:] == [["EUR", "2026-03", 4, 290], ["JPY", "2026-03", 1, 500]]
    assert [(row[0], row[-2]) for row in sheet(generation, "Duplicates caught")[1:]] == [("copy", "original")]
    headline = "6 documents: 3 cleared, 2 held, 1 exported. 50% cleared without a touch."
    assert summary_text(summarize(generation)).startswith(headline)
    assert "| Duplicate | 2 | █" in " ".join(summary_markdown(summarize(generation)).split())


def test_a_sum_past_64_bits_does_not_wrap(company):
    generation = publish_invoices(company, [invoice(str(n), gross_minor=MAX_MINOR, lines=[]) for n in range(1100)])
    assert summarize(generation).currencies[0].cleared * 100 == 1100 * MAX_MINOR


def test_holds_are_counted_by_due_date_and_age(company):
    def held(due_in, age):
        due_date = None if due_in is None else date.today() + timedelta(due_in)
        return invoice(f"{due_in}", "missing_po", due_date=due_date, arrived_on=date.today() - timedelta(age))

    generation = report(company, [held(-1, 61), held(0, 60), held(7, 8), held(8, 7), held(None, 0), invoice("clear")])
    assert [count for _, count in sheet(generation, "Holds by due date")[1:]] == [1, 2, 1, 0, 1]
    assert [count for _, count in sheet(generation, "Holds by age")[1:]] == [2, 1, 1, 1]


def test_changes_are_listed_unless_the_last_report_is_damaged(company):
    first = report(company, [invoice("same"), invoice("freed", "missing_po"), invoice("restated")])
    now = [invoice("same"), invoice("freed"), invoice("restated", gross_minor=100), invoice("new")]
    changes = sheet(report(company, now, first), "Changes since yesterday")[3:]
    assert {row[0]: row[-2] for row in changes} == {
        "freed": "No order",
        "restated": "Matches its order, with a total of 120.00",
        "new": "New",
    }
    (first.path / "reconciliation.parquet").write_bytes(b"")
    assert "no earlier report" in page(report(company, now, first)).text_content()


def test_changes_last_until_the_next_day(company):
    def changed(generation):
        return [row[0] for row in sheet(generation, "Changes since yesterday")[3:]]

    yesterday = (datetime.now(UTC) - timedelta(1)).isoformat()
    old = replace(report(company, [invoice("a", "missing_po")]), published_at=yesterday)
    second = report(company, [invoice("a"), invoice("b")], report(company, [invoice("a")], old))
    assert changed(second) == ["a", "b"]
    assert changed(report(company, [invoice(name) for name in "abc"], replace(second, published_at=yesterday))) == ["c"]


def test_the_page_names_the_company_links_the_workbook_and_lists_what_is_cleared(company):
    (company.root / "settings.toml").write_text('[company]\nnames = ["Lark & Co"]')
    generation = report(company, [invoice("late", due_date=date.today() - timedelta(3)), invoice("x", "missing_po")])
    assert page(generation).findtext(".//h1") == "Lark & Co: invoice report"
    assert page(generation).xpath(f"//a[@href='{WORKBOOK}']")
    assert [(row[0], row[4], row[-1]) for row in sheet(generation, "Cleared")[3:]] == [("late", 120, 3)]


def test_touches_are_counted_by_month_supplier_and_cause(company):
    invoices = [
        invoice("a"),
        invoice("b", is_touched=True),
        invoice("c", "released", is_touched=True, holds=[{"hold": "price_mismatch"}], invoice_date=date(2026, 4, 1)),
    ]
    made = {"part": 1, "supplier_name": "Acme Tools", "is_in_force": True, "action": "correct", "document_id": "b"}
    decisions = [
        *(made | {"number": 1, "field": field} for field in ("gross", "tax")),
        made | {"number": 2, "field": "gross"},
        made | {"number": 3, "field": "currency", "is_in_force": False},
        made | {"number": 5, "action": "release", "document_id": "c", "supplier_name": "Bolt Co"},
    ]
    generation = report(company, invoices, decisions=decisions)
    assert sheet(generation, "Cleared without a touch")[3:] == [["2026-04", 1, 0, 0], ["2026-03", 2, 1, 50]]
    assert sheet(generation, "Most touches, by supplier")[3:] == [["Acme Tools", 2], ["Bolt Co", 1]]
    causes = [["Corrected: Total", 2], ["Corrected: Tax", 1], ["Price differs", 1]]
    assert sheet(generation, "Most touches, by cause")[3:] == causes


def test_accruals_bad_rows_and_the_age_of_exports_are_shown(company):
    (company.root / "suppliers.csv").write_text("supplier_id,name\n")
    owed = {"po_id": "PO-1", "currency": "EUR", "received_not_invoiced_quantity": Decimal(3)}
    balances = [owed | {"received_not_invoiced_minor": minor} for minor in (4500, 0, 500)]
    problems = [{"file": "suppliers.csv", "row": 7, "cause": "name is empty"}]
    text = page(report(company, [], po_balances=balances, table_problems=problems))
    assert "Now, at order prices: 50.00 EUR." in text.text_content()
    assert "name is empty" in text.get_element_by_id("problems").text_content()
    assert "suppliers.csv" in text.get_element_by_id("tables").text_content()


def test_no_bank_account_is_printed(company):
    name = "accounts/RE20260815000123.pdf"
    holds = [
        {"hold": "bank_account_changed", "detail": "Pay 98765432 now", "found": "GB82WEST12345698765432"},
        {"hold": "needs_review", "detail": "Read as GB82 WEST 1234 5698 7654 32, faintly"},
        {"hold": "possible_duplicate", "detail": f"{name} is like it", "other_document_id": name},
    ]
    problems = [{"file": "suppliers.csv", "row": 2, "cause": "iban '12-34-56 98765432' is not valid"}]
    generation = report(
        company, [invoice("a", "needs_review", holds=holds, supplier_name="Acme")], table_problems=problems
    )
    cells = zipfile.ZipFile(generation.file(WORKBOOK)).read("xl/sharedStrings.xml").decode()
    for text in (page(generation).text_content(), cells):
        assert "7654" not in text and "WEST" not in text
        assert "faintly" in text and f"{name} is like it" in text


def test_markup_and_formulas_stay_text(company):
    hostile = invoice(f"{MARKUP}.pdf", "missing_po", supplier_name=FORMULA, invoice_id=MARKUP, currency="![x](y)|<b>")
    generation = report(company, [hostile, invoice("b", supplier_id="S2", supplier_name=MARKUP)])
    assert page(generation).xpath("//img | //script | //b | //*[@onerror]") == []
    assert f"{MARKUP}.pdf" in page(generation).text_content()
    assert sheet(generation, "Held")[3][:3] == [f"{MARKUP}.pdf", FORMULA, MARKUP]
    assert r"| \!\[x\]\(y\)\|\<b\> |" in " ".join(summary_markdown(summarize(generation)).split())


def test_a_list_that_is_cut_says_so(company, monkeypatch):
    monkeypatch.setattr(report_rows, "LONGEST_LIST", 2)
    note, _, _, *rows = sheet(report(company, [invoice(name, "missing_po") for name in "abc"]), "Held")
    assert "the first 2 of 3" in note[0]
    assert len(rows) == 2
