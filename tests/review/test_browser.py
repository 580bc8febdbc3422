"""The review page in Chromium, on the demo company, with the real rules after each decision."""

import csv
import shutil

import pytest
from playwright.sync_api import expect

from invoice_assets.model.company import Company
from invoice_assets.model.holds import CLEARED_CODES
from invoice_assets.orchestration.running import run_company
from tests.companies import statuses
from tests.review.browsing import open_invoice, refusal, save, served, window
from tests.review.literal_reports import FORMULA, MARKUP

MISREAD = "harrowgate-HF-21588.pdf"
ORIGINAL, COPY = "tidewell-TW-8590.pdf", "tidewell-TW-8590_resent.pdf"
DEAR = "falkenried-RE-2026-1391.pdf"
FREE = "quillon-QC-3644.pdf"
UNREAD = "attachment.pdf"

pytestmark = pytest.mark.xdist_group("demo")


@pytest.fixture(scope="module")
def demo(demo, tmp_path_factory):
    company = Company.open(shutil.copytree(demo.company.root, tmp_path_factory.mktemp("review") / "demo"))
    run_company(company)
    return company


@pytest.fixture(scope="module")
def link(demo):
    with served(demo, lambda: run_company(demo)) as link:
        yield link


@pytest.fixture
def page(browser, link):
    with window(browser, link) as context:
        yield context.new_page()


def expect_status(page, label):
    expect(page.locator("#title .badge")).to_have_text(label)


def export(page):
    page.goto("./batches")
    with page.expect_navigation():
        page.get_by_role("button", name="Export a batch").click()
    return page.locator("main [role=status]")


def test_holds_are_worked_by_keyboard_and_exported_once(page, demo):
    cleared = {name for name, status in statuses(demo).items() if status in CLEARED_CODES}
    page.goto("./")
    page.keyboard.type("/21588")
    expect(page.locator("[data-row]")).to_have_count(1)
    with page.expect_navigation():
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
    expect_status(page, "Does not add up")
    expect(page.locator(".page img")).to_have_js_property("naturalWidth", 1400)
    page.keyboard.press("e")
    expect(page.locator(".mark.active")).to_have_attribute("data-mark", "gross")
    page.keyboard.type("1,278")
    page.keyboard.press("Enter")
    expect(page.locator(".save [data-error]")).to_contain_text("not clearly a number")
    save(page, ".00")
    expect(page.locator("#field-gross")).to_have_value("1278.00")
    expect_status(page, "Matches its order")

    open_invoice(page, ORIGINAL)
    expect(page.locator(".document")).to_have_count(2)
    other_tab = page.context.new_page()
    open_invoice(other_tab, ORIGINAL)
    other_tab.keyboard.type("xSent twice")
    page.keyboard.press("c")
    save(page)
    expect_status(page, "Matches its order")
    expect(refusal(other_tab)).to_contain_text(f"{COPY} has had a decision in the meantime")
    other_tab.reload()
    expect(refusal(other_tab, "xSent twice")).to_contain_text(f"Its twin {COPY} is already rejected")
    expect(other_tab.get_by_label("Neither is to be paid")).not_to_be_checked()
    other_tab.close()

    open_invoice(page, DEAR)
    page.keyboard.press("r")
    save(page, "The buyer agreed the price")
    expect(page.locator(".toast")).to_contain_text("Released")
    page.goto("./?tab=cleared")
    expect(page.locator("[data-row]", has_text=DEAR)).to_contain_text("Released")

    orders = demo.root / "purchase_orders.csv"
    orders.write_bytes(orders.read_bytes().replace(b",80,46.50,", b",80,40.00,"))
    open_invoice(page, DEAR)
    page.get_by_role("button", name="Check again").click()
    expect(page.locator(".findings")).to_contain_text("The release has lapsed")
    expect_status(page, "Price differs")
    page.keyboard.press("r")
    save(page, "Agreed again")

    open_invoice(page, FREE)
    page.keyboard.press("e")
    save(page, "5")
    expect(page.locator(".toast > span")).to_have_text(f"{FREE}: Corrected total from 0.00 to 5")
    page.keyboard.press("z")
    save(page)
    expect(page.locator(".undone")).to_have_text("Corrected total from 0.00 to 5")

    open_invoice(page, UNREAD)
    keyed = {"Printed name": "Quillon Couriers Ltd", "Number": FORMULA + "7", "Currency": "gbp", "Total": "48,50"}
    for label, text in keyed.items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_role("button", name="Add a line").click()
    for text in (MARKUP, "1", "48.50", "48.50"):
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    page.get_by_label("Amount").focus()
    save(page)
    expect_status(page, "No order needed")
    expect(page.get_by_label("Description")).to_have_value(MARKUP)

    expected = cleared | {MISREAD, ORIGINAL, DEAR, UNREAD}
    expect(export(page)).to_contain_text(f"Batch 1 is ready, with {len(expected)} invoices")
    with page.expect_download() as download:
        page.get_by_role("link", name="Invoices CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        totals = {row["document_id"]: row["gross_amount"] for row in csv.DictReader(file)}
    assert totals.keys() == expected
    assert (totals[MISREAD], totals[UNREAD]) == ("1278.00", "48.50")
    expect(export(page)).to_contain_text("Nothing to export")
    assert (statuses(demo)[ORIGINAL], statuses(demo)[COPY]) == ("exported", "rejected")


def test_a_question_gives_a_table_a_chart_editable_sql_and_a_download(page):
    page.goto("./ask")
    page.get_by_label("Question").fill("Top 3 suppliers by spend in EUR")
    page.keyboard.press("Enter")
    expect(page.locator(".answer tbody tr")).to_have_count(3)
    expect(page.locator(".answer .bars .label").first).to_have_text("Falkenried Sensortechnik GmbH")
    page.reload()
    expect(page.get_by_label("Question")).to_have_value("Top 3 suppliers by spend in EUR")
    expect(page.locator(".answer tbody tr")).to_have_count(3)

    page.get_by_label("Question").evaluate("""input => { // in one turn, before the first is answered
        for (input.value of ["Spend by month", "Why is CM-55946 held?"]) input.form.requestSubmit();
    }""")
    expect(page.locator(".answer .figures")).to_contain_text("bank account")

    page.get_by_label("SQL").fill(f"SELECT '<b>bold</b>' AS name, '{FORMULA}' AS formula")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".answer td")).to_have_text(["<b>bold</b>", FORMULA])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines()))[1] == [
        "<b>bold</b>",
        f"'{FORMULA}",
    ]

    page.get_by_label("SQL").fill("DROP TABLE invoices")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#answer [role=alert]")).to_be_visible()
    expect(page.get_by_label("SQL")).to_have_value("DROP TABLE invoices")
