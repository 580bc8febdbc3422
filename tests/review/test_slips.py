"""Stale tabs and stray keys in Chromium, on literal reports and with no run after a decision."""

import json
import uuid
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from invoice_assets.model.company import Company
from invoice_assets.records.arrivals import latest_arrival
from invoice_assets.records.batches import exports_table, list_batches
from invoice_assets.records.decision_log import read_decisions
from invoice_assets.records.decisions import corrections_of, last_decision_number
from tests.review.browsing import open_invoice, refusal, save, served, window
from tests.review.literal_reports import held_against, invoice, publish_invoices, store_words

pytestmark = pytest.mark.xdist_group("slips")

LINES = [{"description": name, "quantity": Decimal(1), "amount": Decimal(10), "po_line": name} for name in "ABC"]
ORDER = {"po_id": "PO-1", "supplier_id": "S1", "currency": "EUR", "ordered_quantity": 40, "remaining_minor": 100}
ORDER_LINES = [
    {"po_line": "1", "description": "Nuts", "unit_price": 3},
    {"po_line": "2", "description": "Washers", "unit_price": Decimal("0.50"), "unit": "each"},
]


class Office:
    """Each test's invoices have new bytes, so that the decisions of other tests are not theirs."""

    def __init__(self, company, tabs):
        self.company, self.tabs = company, tabs
        self._edition, self._decided_before = uuid.uuid4().hex, last_decision_number(company)
        self.publish()

    def publish(self, *more):
        row_id = f"S1|{self._edition}"
        invoices = [
            invoice("dear", "price_mismatch", lines=LINES, po_id="PO-1"),
            invoice("unordered", "missing_po"),
            invoice("original", "duplicate_invoice", holds=[held_against("copy")]),
            invoice("copy", "duplicate_invoice", holds=[held_against("original")], duplicate_of="original"),
            invoice("posted", "already_posted", holds=[held_against(row_id, "already_posted")]),
            *more,
        ]
        publish_invoices(
            self.company,
            [row | {"sha256": self.sha256(row)} for row in invoices],
            suppliers=[{"supplier_id": "S1", "name": "Acme Tools"}, {"supplier_id": "S2", "name": "Bolt Co"}],
            po_balances=[ORDER | line for line in ORDER_LINES],
            posted_invoices=[{"row_id": row_id, "supplier_id": "S1"}],
        )

    def sha256(self, row):
        return self._edition + row["sha256"][:32]

    @property
    def decisions(self):
        return read_decisions(self.company, after=self._decided_before)


@pytest.fixture(scope="module")
def shared(browser, tmp_path_factory):
    company = Company(tmp_path_factory.mktemp("slips"))
    company.inbox.mkdir()
    latest_arrival(company)
    publish_invoices(company, [])
    with served(company, lambda: None) as link, window(browser, link) as context:
        tabs = context.new_page(), context.new_page()
        for tab in tabs:
            tab.on("dialog", lambda leaving: leaving.accept())
        yield company, tabs


@pytest.fixture
def office(shared):
    return Office(*shared)


@pytest.fixture
def page(office):
    return office.tabs[0]


def dialog(button):
    def fill(page):
        page.get_by_role("button", name=button).first.click()
        page.keyboard.type("Checked")

    return fill


def choice(key):
    def fill(page):
        page.keyboard.press(key)
        page.get_by_role("radio").last.check()

    return fill


def cell(page, line, label):
    return page.locator(".lines tbody tr:visible").nth(line - 1).get_by_label(label)


# What is filled in, up to the last Enter, and on which invoice.
FORMS = {
    "correct": ("dear", lambda page: page.get_by_label("Due").fill("2026-12-01")),
    "correct a line": ("dear", lambda page: cell(page, 2, "Quantity").fill("5")),
    "supplier": ("dear", choice("s")),
    "order": ("dear", choice("o")),
    "pair": ("dear", choice("p")),
    "hold": ("dear", dialog("Hold")),
    "exempt": ("unordered", dialog("This supplier needs no order")),
    "release": ("dear", dialog("Release")),
    "reject": ("dear", dialog("Reject")),
    "withdraw": ("dear", dialog("Withdraw")),
    "reject the original": ("original", dialog("Reject x")),
    "reject its copy": ("original", dialog("Reject the copy")),
    "reject this copy": ("copy", dialog("Reject this copy")),
    "keep the original": ("original", dialog("Not a duplicate")),
    "keep the copy": ("copy", dialog("Not a duplicate")),
    "withdraw the register's entry": ("posted", dialog("Withdraw the register's entry")),
    "keep the posted": ("posted", dialog("Not a duplicate")),
}
TWO_TABS = [
    *((name, name) for name in ("correct", "correct a line", "supplier", "order", "release", "reject", "withdraw")),
    *((name, name) for name in ("pair", "hold", "exempt")),
    ("reject its copy", "reject its copy"),
    ("reject this copy", "reject the original"),
    ("reject the original", "reject this copy"),
    ("keep the copy", "keep the copy"),
    ("keep the copy", "keep the original"),
    ("withdraw the register's entry", "keep the posted"),
    ("keep the posted", "withdraw the register's entry"),
]


@pytest.mark.parametrize("forms", TWO_TABS, ids=", then ".join)
def test_the_second_of_two_tabs_is_refused(office, forms):
    for tab, (document_id, fill) in zip(office.tabs, map(FORMS.get, forms), strict=True):
        open_invoice(tab, document_id)
        fill(tab)
    save(office.tabs[0])
    expect(refusal(office.tabs[1])).to_contain_text("has had a decision in the meantime")
    assert len(office.decisions) == 1


def test_an_undo_is_refused_after_a_decision_in_another_tab(office):
    first, second = office.tabs
    open_invoice(first, "dear")
    first.get_by_label("Due").fill("2026-12-01")
    save(first)
    second.goto("decisions")
    dialog("Undo")(second)
    first.keyboard.press("u")
    save(first)
    expect(refusal(second)).to_contain_text("has had a decision in the meantime")
    assert [decision.action.name for decision in office.decisions] == ["correct", "undo"]


def test_lines_corrected_from_two_tabs_are_all_kept_and_undone_one_by_one(office):
    first, second = office.tabs
    for tab in office.tabs:
        open_invoice(tab, "dear")
    first.get_by_label("Remove this line").first.click()
    first.get_by_role("button", name="Add a line").click()
    save(first, "D")
    cell(second, 3, "Quantity").fill("7")
    expect(refusal(second)).to_contain_text("line 1 (“A”): removed; line 4: added, description to D")
    with second.expect_navigation():
        second.get_by_role("button", name="Look at it again").click()
    cell(second, 2, "Quantity").fill("7")
    save(second)

    first.goto("decisions")
    first.get_by_role("row").nth(2).get_by_role("button", name="Undo").click()
    save(first)
    shown = [[cell(first, line, label).input_value() for label in ("Description", "Quantity")] for line in (1, 2, 3)]
    assert shown == [["A", "1"], ["B", "1"], ["C", "7"]]
    expect(first.locator(".lines tbody tr")).to_have_count(3)
    assert "C" in [line.po_line for line in corrections_of(office.decisions[1:2]).lines]


def test_an_export_takes_only_what_its_tab_showed_and_a_batch_is_voided_once(office):
    first, second = office.tabs
    cleared = [
        invoice("a", gross_minor=100000, payable_minor=90000, prepaid=Decimal(100)),
        invoice("b", currency="JPY"),
    ]
    office.publish(*cleared)
    second.route("**/state", lambda route: route.fulfill(json={}))  # as a tab that has yet to update itself
    second.goto("batches")
    office.publish(*cleared, invoice("late", gross_minor=50))
    second.get_by_role("button", name="Export a batch").click()
    expect(second.locator("#trouble")).to_contain_text("changed since they were shown")
    assert list_batches(office.company) == []
    second.unroute("**/state")

    first.goto("batches")
    waiting = first.locator(".totals td").all_inner_texts()
    assert waiting == ["2", "1,000.50 EUR", "900.50 EUR", "1", "12,000 JPY", "12,000 JPY"]
    with first.expect_navigation():
        first.get_by_role("button", name="Export a batch").click()
    expect(first.locator(".batch .totals td")).to_have_text(waiting)
    assert exports_table(office.company)["document_id"].to_pylist() == ["a", "b", "late"]

    second.goto("batches")
    for tab in office.tabs:
        dialog("Void")(tab)
    save(first)
    expect(refusal(second)).to_contain_text("was voided by ap")


@pytest.mark.parametrize(
    ("document_id", "keys", "why"),
    [
        ("posted", "rChecked with the buyer", "A release does not lift already_posted"),
        ("unpriced", "rSent by e-mail, 1 x", "unpriced has no currency"),
        ("dear", "nexpress order", ""),
        ("dear", "Agreed", ""),
    ],
)
def test_an_unavailable_key_says_so_and_swallows_what_follows(office, page, document_id, keys, why):
    office.publish(invoice("unpriced", "needs_review", currency=None))
    open_invoice(page, document_id)
    address = page.url
    page.keyboard.type(f"{keys}\nxagain\n")
    expect(page.locator("dialog[open]")).to_contain_text(f"The key {keys[0]} is not available here {why}")
    assert (office.decisions, page.url, page.locator(".changed").count()) == ([], address, 0)
    page.keyboard.press("Escape")
    page.keyboard.press("x")
    expect(page.locator("dialog[open]")).to_have_id("reject")


def test_a_new_number_on_a_posted_bill_is_saved_only_once_it_is_confirmed(office, page):
    open_invoice(page, "posted")
    expect(refusal(page, "eChecked")).to_contain_text("may lift a hold")
    page.get_by_label("I have checked this change").check()
    page.get_by_label("Number", exact=True).fill("N-2")
    with page.expect_response("**/make/correct?*"):
        page.keyboard.press("Enter")
    expect(page.get_by_label("I have checked this change")).not_to_be_checked()
    assert office.decisions == []
    page.get_by_label("I have checked this change").check()
    save(page)
    expect(page.locator(".toast")).to_contain_text(
        "Corrected number from N-posted to N-2 (in spite of: already posted)"
    )


def test_fields_are_filled_from_words_on_the_page_and_from_runners_up(office, page):
    place = {"page": 1, "box": [0.1, 0.3, 0.2, 0.31], "text": "R-8", "reason": ""}
    doubt = {"field": "invoice_id", "reason": "Two numbers"}
    scan = invoice("scan", "needs_review", doubts=[doubt], holds=[doubt | {"hold": "needs_review"}])
    scan["runners_up"] = json.dumps({"invoice_id": [{"value": "R-8", "probability": 0.4, "evidence": place}]})
    words = [(60, 40, "From Bolt and Co"), (60, 80, "Due 03/04/2026"), (60, 120, "Total 1 728,50 €")]
    office.publish(scan | {"page_views": store_words(office.company, office.sha256(scan), *words)})
    open_invoice(page, "scan")

    def point_at(left, top):
        box = page.locator(".page").bounding_box()
        page.mouse.move(box["x"] + box["width"] * left / 600, box["y"] + box["height"] * top / 800)

    def pick(label, start, end):
        page.get_by_label(label, exact=True).focus()
        point_at(*start)
        page.mouse.down()
        point_at(*end)
        page.mouse.up()

    page.get_by_role("button", name="R-8").hover()
    expect(page.locator(".mark.runner-up")).to_be_visible()
    page.get_by_role("button", name="R-8").click()
    pick("Printed name", (95, 45), (170, 48))
    expect(page.get_by_label("Printed name")).to_have_value("Bolt and Co")
    pick("Total", (120, 125), (120, 125))
    expect(page.locator("#field-gross")).to_have_value("1728.50")
    pick("Due", (70, 45), (70, 45))
    expect(page.locator("#picking")).to_contain_text("“From” is no date")
    pick("Due", (100, 85), (100, 85))
    expect(page.locator("#picking [value]")).to_have_text(["3 April 2026", "4 March 2026"])
    page.get_by_role("button", name="4 March 2026").click()
    save(page)
    corrected = {name: str(value) for name, value in corrections_of(office.decisions).given.items()}
    assert corrected == {
        "supplier_name": "Bolt and Co",
        "invoice_id": "R-8",
        "due_date": "2026-03-04",
        "gross": "1728.50",
    }


def test_a_pair_takes_the_factor_that_the_prices_imply_and_is_forgotten_once(office):
    first, second = office.tabs
    open_invoice(first, "dear")
    first.get_by_title("Pair it with an order line").nth(1).click()
    first.keyboard.type("wash\n")
    expect(first.get_by_label("Factor", exact=True)).to_have_value("20")
    save(first)
    with first.expect_navigation():
        first.keyboard.press("v")
    second.goto(first.url)
    for tab in office.tabs:
        dialog("Forget")(tab)
    save(first)
    expect(refusal(second)).to_contain_text("has had a decision in the meantime")
    expect(first.locator(".lesson .undone")).to_have_text("“B” is 20 of “Washers”")
    first.locator(".lesson").get_by_role("button", name="Undo").click()
    save(first)
    expect(first.get_by_role("button", name="Forget")).to_be_visible()
    assert [decision.action.name for decision in office.decisions] == ["pair", "forget", "undo"]


def test_e_goes_to_what_is_missing_or_wrong(office, page):
    dear = invoice("price", "price_mismatch", lines=LINES, holds=[{"hold": "price_mismatch", "line": 2}])
    office.publish(invoice("unread", "extraction_error", None, error="It has no total"), dear)
    for document_id, field in (("unread", page.locator("#field-gross")), ("price", cell(page, 2, "Price"))):
        open_invoice(page, document_id)
        page.keyboard.press("e")
        expect(field).to_be_focused()


def test_enter_straight_after_typing_a_supplier_chooses_from_the_list_for_what_was_typed(office, page):
    open_invoice(page, "dear")
    page.keyboard.press("s")
    expect(page.get_by_role("radio")).to_have_count(2)
    page.locator("#supplier [type=search]").evaluate("""input => { // in one turn, before any answer can come
        input.value = "bolt";
        input.dispatchEvent(new Event("input", { bubbles: true }));
        input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    }""")
    expect(page.get_by_role("radio", name="Bolt Co")).to_be_focused()
    save(page)
    assert office.decisions[0].action.in_words == "Chose supplier S2 (Bolt Co) in place of S1"


def test_a_doubt_on_the_payable_amount_is_settled_by_confirming_it(office, page):
    doubt = {"field": "payable", "reason": "Nothing explains the amount due"}
    holds = [{"hold": "needs_review", "field": "payable"}]
    office.publish(invoice("due", "needs_review", holds=holds, doubts=[doubt], amount_due=Decimal(70)))
    open_invoice(page, "due")
    page.keyboard.press("e")
    expect(page.get_by_label("Prepaid")).to_be_focused()
    expect(page.locator("#fixed-amount_due")).to_contain_text("70.00")
    page.get_by_label("Right as read").check()
    save(page)
    assert corrections_of(office.decisions).given == {"gross": 120}
    expect(page.get_by_label("Right as read")).to_have_count(0)
