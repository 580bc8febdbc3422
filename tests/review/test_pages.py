"""The page's answers, on literal reports and with no run after a decision."""

import json
import re
from datetime import date, timedelta
from decimal import Decimal

import lxml.html
import pytest

from fixtures.drawing import Bill, draw_pdf
from invoice_assets.records.decision_log import read_decisions
from invoice_assets.records.originals import store_original
from invoice_assets.review.app import create_app
from invoice_assets.review.desk import Desk
from tests.review.literal_reports import MARKUP, held_against, invoice, publish_invoices, store_words

TWINS = [
    invoice("original", "duplicate_invoice", holds=[held_against("copy")]),
    invoice("copy", "duplicate_invoice", holds=[held_against("original")], duplicate_of="original"),
]


class Clerk:
    def __init__(self, company, invoices, **tables):
        publish_invoices(company, invoices, **tables)
        self.desk = Desk(company, "ap", lambda: None, questions=None)
        self.client = create_app(self.desk).test_client()

    def open(self, path="/", **query):
        self.desk.reruns.wait()
        response = self.client.get(path, query_string=query or None)
        assert response.status_code == 200
        return lxml.html.fromstring(response.text)

    def listed(self, **query):
        return self.open(**query).xpath("//tr[@data-row]/td[1]/small/text()")

    def dialog(self, document_id, name):
        return self.open("/invoice", document_id=document_id).get_element_by_id(name).find("form")

    def submit(self, form, **values):
        return self.client.post(form.action, data=dict(form.form_values()) | {"reason": "Checked"} | values)

    def correct(self, page, **texts):
        [form] = page.find_class("corrections")
        hidden = {each.name: each.value for each in form.xpath("input[@type='hidden']")}
        return self.client.post(form.action, data=hidden | {"reason": "Checked"} | texts).json


def due(days):
    return {"due_date": date.today() + timedelta(days)}


def test_the_queue_is_searched_filtered_and_ordered(company):
    two_holds = [{"hold": "needs_review"}, {"hold": "bank_account_changed"}]
    clerk = Clerk(
        company,
        [
            invoice("late", "missing_po", 123450, **due(-3)),
            invoice("soon", "needs_review", holds=two_holds, supplier_name="Bölt Co", **due(2)),
            invoice("undated", "missing_po", 999999, due_date=None),
            invoice("clear"),
        ],
    )
    assert clerk.listed() == ["late", "soon", "undated"]
    assert clerk.listed(order="amount") == ["undated", "late", "soon"]
    assert clerk.listed(cause="bank_account_changed") == clerk.listed(search="co BÖLT") == ["soon"]
    assert clerk.listed(search="1,234.50") == ["late"]
    assert clerk.listed(tab="cleared") == ["clear"]
    assert clerk.listed(search="%_(") == []
    assert clerk.listed(tab="?", order="?", cause="?", page="-4", decided="x") == clerk.listed()


def test_search_takes_values_as_they_are_written_elsewhere(company):
    bill = {"supplier_name": "Präzision & Maß AG", "invoice_id": "HF-21588", "invoice_date": date(2026, 12, 15)}
    others = [invoice("euros", gross_minor=172800), invoice("yen", gross_minor=1215, currency="JPY")]
    clerk = Clerk(company, [invoice("bill", gross_minor=172800, currency="GBP", **bill), *others])
    expected = {
        **dict.fromkeys(("HF21588", "hf 21588", "prazision", "Präzision & mass", "£1,728.00", "1728 gbp"), "bill"),
        **dict.fromkeys(("15 Dec 2026", "HF 15.12.2026", "December 15, 2026", "12/15/2026", "2026-12"), "bill"),
        **dict.fromkeys(("1.728,00", "1 728,00", "-1728"), "bill euros"),
        **{"1,215": "yen", "12.15": "", "16 Dec 2026": "", "9" * 40: "", "1e99": ""},
    }
    assert {search: " ".join(sorted(clerk.listed(tab="all", search=search))) for search in expected} == expected


def test_pages_hold_each_invoice_once(company):
    names = [f"{number:03}" for number in range(101)]
    clerk = Clerk(company, [invoice(name, "missing_po") for name in names])
    assert [name for page in (1, 2, 3) for name in clerk.listed(page=page)] == names


def test_a_decision_shows_at_once_and_leads_to_the_next_invoice(company):
    clerk = Clerk(company, [invoice(name, "price_mismatch") for name in "abc"])
    assert "document_id=b" in clerk.submit(clerk.dialog("a", "release")).json["location"]
    assert clerk.submit(clerk.dialog("c", "reject")).json["location"] == "/?decided=2"
    assert [clerk.listed(tab=tab) for tab in ("held", "cleared", "rejected")] == [["b"], ["a"], ["c"]]


def test_an_original_whose_copy_was_just_rejected_no_longer_looks_like_a_duplicate(company):
    clerk = Clerk(company, TWINS)
    clerk.submit(clerk.dialog("copy", "reject"))
    assert clerk.open().xpath("//tr[@data-row]//*[contains(@class, 'badge')]/text()") == ["Checking again"]


@pytest.mark.parametrize(
    "change",
    [
        {"gross_minor": 13000},
        {"holds": [{"hold": "price_mismatch"}, {"hold": "bank_account_changed"}]},
        {"first_page": 2, "last_page": 2},
    ],
)
def test_a_release_of_what_has_changed_since_it_was_shown_is_refused(company, change):
    clerk = Clerk(company, [invoice("a", "price_mismatch")])
    shown = clerk.dialog("a", "release")
    publish_invoices(company, [invoice("a", "price_mismatch", **change)])
    assert "changed since it was shown" in clerk.submit(shown).json["error"]
    assert read_decisions(company) == []


def test_a_form_is_refused_for_a_twin_that_the_checks_have_since_parted_from_it(company):
    clerk = Clerk(company, TWINS)
    stale = clerk.dialog("original", "reject")
    clerk.submit(clerk.dialog("copy", "distinct-1"))
    publish_invoices(company, [invoice("original"), invoice("copy")])
    assert "copy has had a decision in the meantime" in clerk.submit(stale).json["error"]
    assert "location" in clerk.submit(clerk.dialog("original", "reject")).json


def test_the_last_copy_of_a_bill_is_rejected_only_once_that_is_confirmed(company):
    clerk = Clerk(company, TWINS)
    clerk.submit(clerk.dialog("copy", "reject"))
    form = clerk.dialog("original", "reject")
    asked = clerk.submit(form).json
    assert len(read_decisions(company)) == 1
    assert "location" in clerk.submit(form, confirmation=asked["confirmation"]).json


def test_a_decision_on_another_invoice_or_part_refuses_nothing(company):
    clerk = Clerk(company, [invoice("a"), invoice("a", part=2, first_page=2, last_page=2), invoice("b")])
    second_part = clerk.open("/invoice", document_id="a", part=2).get_element_by_id("reject").find("form")
    for form in (clerk.dialog("a", "reject"), second_part, clerk.dialog("b", "reject")):
        assert "location" in clerk.submit(form).json


@pytest.mark.parametrize("seen", ["", "1", "-1", "9" * 30])
def test_a_form_must_say_what_it_has_seen(company, seen):
    clerk = Clerk(company, [invoice("a")])
    assert "Reload" in clerk.submit(clerk.dialog("a", "reject"), seen=seen).json["error"]


def test_decisions_give_old_and_new_values_the_line_and_the_part(company):
    clerk = Clerk(company, [invoice("a"), invoice("a", part=2, first_page=2, last_page=2)])
    for part, texts in ((1, {"gross": "120.00"}), (2, {"gross": "130", "tax": "5", "lines.1.quantity": "5"})):
        clerk.correct(clerk.open("/invoice", document_id="a", part=part), **texts)
    page = clerk.open("/decisions")
    assert page.xpath("//td[3]/a/text()") == ["a, part 2", "a, part 1"]
    assert page.xpath("//td[4]/span/text()") == [
        "Corrected tax from nothing to 5; total from 120.00 to 130; line 1 (“Bolts”): quantity from 4 to 5",
        "Confirmed total as read, 120.00",
    ]


def test_a_line_is_not_corrected_by_its_place_among_other_lines(company):
    clerk = Clerk(company, [invoice("a")])
    page = clerk.open("/invoice", document_id="a")
    publish_invoices(company, [invoice("a", lines=[{"description": "Nuts", "amount": Decimal(1)}])])
    assert "changed since they were shown" in clerk.correct(page, **{"lines.1.quantity": "2"})["error"]


@pytest.mark.parametrize(
    ("document_id", "texts", "is_asked"),
    [
        ("later", {"invoice_id": "7"}, True),
        ("later", {"invoice_date": "2025-01-01"}, True),
        ("later", {"lines.1.description": "Nuts"}, True),
        ("earlier", {"gross": "7"}, True),
        ("replacing", {"cited_invoice_id": "7"}, True),
        ("later", {"due_date": "2027-01-01", "gross": "120"}, False),
        ("alone", {"invoice_id": "7"}, False),
    ],
)
def test_a_correction_that_may_lift_a_hold_on_either_twin_needs_confirming(company, document_id, texts, is_asked):
    later = invoice("later", "possible_duplicate", holds=[held_against("earlier", "possible_duplicate")])
    others = [invoice("earlier"), invoice("replacing", "possible_duplicate"), invoice("alone", "missing_po")]
    clerk = Clerk(company, [later, *others])
    page = clerk.open("/invoice", document_id=document_id)
    reply = clerk.correct(page, **texts, confirmation="yes")
    assert ("confirmation" in reply, len(read_decisions(company))) == (is_asked, not is_asked)
    if is_asked:
        assert "location" in clerk.correct(page, **texts, confirmation=reply["confirmation"])


def test_another_supplier_for_a_duplicate_needs_confirming(company):
    clerk = Clerk(company, TWINS, suppliers=[{"supplier_id": "S2", "name": "Bolt Co"}])
    form = clerk.dialog("copy", "supplier")
    asked = clerk.submit(form, supplier_id="S2").json
    assert "location" in clerk.submit(form, supplier_id="S2", confirmation=asked["confirmation"]).json


def test_a_possible_duplicate_of_no_known_document_can_be_released(company):
    clerk = Clerk(company, [invoice("replacing", "possible_duplicate")])
    assert "location" in clerk.submit(clerk.dialog("replacing", "release")).json


def test_what_was_set_aside_is_shown_with_its_reason_and_pages(company):
    aside = [
        {"first_page": 1, "last_page": 1, "reason": "Terms of sale"},
        {"first_page": -2, "last_page": -2, "reason": "A signature"},
    ]
    views = json.dumps([{"number": number, "width": 595, "height": 842} for number in (1, 2)])
    pages = {"first_page": 2, "last_page": 2, "page_views": views, "set_aside": aside}
    clerk = Clerk(company, [invoice("a", sha256=store_original(company, draw_pdf(Bill())), **pages)])
    page = clerk.open("/invoice", document_id="a")
    listed = [" ".join(each.text_content().split()) for each in page.get_element_by_id("set-aside").findall("p")]
    assert listed == ["Page 1: Terms of sale", "Attachment 2: A signature (download the file)"]
    assert page.xpath("//img/@alt") == ["Page 2 of a", "Page 1 of a"]
    assert clerk.client.get(page.xpath("//img/@src")[1]).mimetype == "image/jpeg"


def flagged(page):
    """Each flagged mark's name, with its top and width in percent."""
    marks = page.xpath("//*[@class='mark flagged']")
    return {each.get("data-mark"): re.findall(r"(?:top|width): (\d+)", each.get("style")) for each in marks}


def test_each_hold_marks_its_place_also_once_a_line_is_removed(company):
    words = [(60, 80, "To: Other Co Ltd"), (480, 320, "1,900.00"), (300, 400, "Paid"), (480, 400, "1,900.00")]
    lines = [
        {"description": "Bolts", "quantity": 1, "unit_price": 40, "amount": Decimal(amount)} for amount in (40, 80)
    ]
    evidence = {
        name: {"page": 1, "box": [0.05, top, 0.55, top], "text": "", "reason": ""}
        for name, top in {"gross": 0.75, "lines.1": 0.125, "lines.2": 0.25}.items()
    }
    holds = [{"hold": "already_paid"}, {"hold": "wrong_buyer"}, {"hold": "total_mismatch", "field": "gross"}]
    read = {"wrong_buyer": "OTHER CO LTD", "payment_notice": "Paid 1,900.00", "has_all_lines": True}
    read |= {"page_views": store_words(company, "a", *words), "evidence": json.dumps(evidence)}
    clerk = Clerk(company, [invoice("a", "total_mismatch", sha256="a", holds=holds, lines=lines, **read)])
    page = clerk.open("/invoice", document_id="a")
    assert flagged(page) == {"wrong_buyer": ["10", "16"], "payment_notice": ["50", "38"], "lines.2": ["25", "50"]}
    clerk.correct(page, **{"lines.1": ""})
    assert flagged(clerk.open("/invoice", document_id="a")) == flagged(page)


def test_right_as_read_is_offered_only_where_it_settles_the_hold(company):
    reason = {"reason": "Faint"}
    doubts = [{"field": name} | reason for name in ("supplier_name", "invoice_id", "invoice_date", "due_date", "gross")]
    holds = [{"hold": "needs_review"} | doubt for doubt in doubts[1:]]
    clerk = Clerk(company, [invoice("a", "needs_review", 0, doubts=doubts, holds=holds, **due(5 * 365))])
    assert clerk.open("/invoice", document_id="a").xpath("//@data-confirms") == ["invoice_id", "invoice_date"]


def test_a_hold_is_lifted_once(company):
    clerk = Clerk(company, [invoice("a")])
    clerk.submit(clerk.dialog("a", "hold"))
    lifting = clerk.dialog("a", "hold")
    assert "location" in clerk.submit(lifting).json
    assert clerk.submit(lifting).json["is_stale"]
    assert [decision.action.name for decision in read_decisions(company)] == ["hold", "undo"]


def test_only_a_want_of_any_order_offers_an_exemption_and_points_to_the_setting(company):
    unknown = [{"hold": "missing_po", "found": "PO-9"}]
    clerk = Clerk(company, [invoice("a", "missing_po"), invoice("b", "missing_po", holds=unknown, po_id="PO-9")])
    assert [len(clerk.open("/invoice", document_id=name).xpath("//*[@id='exempt']")) for name in "ab"] == [1, 0]
    assert "po_required" not in clerk.open().text_content()
    publish_invoices(company, [invoice("a", "missing_po")])
    assert "po_required" in clerk.open().text_content()


def test_a_supplier_that_is_not_listed_has_its_own_history_and_lessons(company):
    printed = {"a": ("Alder Ltd", "GB123456"), "b": ("ALDER LIMITED", None), "c": ("AT", "123456")}
    printed |= {"namesake": ("Alder Ltd", "GB777777"), "other": ("Birch Ltd", None)}
    invoices = [
        invoice(key, "missing_po", supplier_id=None, supplier_name=name, supplier_tax_id=tax_id)
        for key, (name, tax_id) in printed.items()
    ]
    posted = [{"supplier_id": name, "invoice_id": name, "gross_amount": 0} for name in ("Alder", "Birch")]
    clerk = Clerk(company, invoices, posted_invoices=posted)
    for document_id in ("b", "other"):
        clerk.submit(clerk.dialog(document_id, "exempt"))
    page = clerk.open("/supplier", of="a")
    assert [cell.text_content() for cell in page.xpath("//td[1]")] == ["N-c", "N-b", "N-a", "Alder"]
    assert page.xpath("//*[@class='lesson']/div//*[self::p or self::a]/text()") == ["Its invoices need no order", "b"]


def test_a_request_needs_a_local_host(company):
    clerk = Clerk(company, [invoice("a", "price_mismatch")])
    for path in ("/", "/static/review.js", "/nowhere"):
        assert clerk.client.get(path, headers={"Host": "invoices.example"}).status_code == 400


def test_only_the_companys_documents_are_served_and_only_as_downloads(company):
    clerk = Clerk(company, [invoice("page.html", sha256=store_original(company, b"<script></script>"))])
    download = clerk.client.get("/invoice/original?document_id=page.html")
    assert (download.data, download.mimetype) == (b"<script></script>", "application/octet-stream")
    assert download.headers["Content-Disposition"] == "attachment; filename=page.html.bin"
    for path in (
        "/invoice/original?document_id=../records/records.sqlite",
        "/invoice/pages/1?document_id=page.html",
        "/invoice?document_id=page.html&part=" + "9" * 30,
        "/static/../app.py",
    ):
        assert clerk.client.get(path).status_code == 404


def test_markup_stays_text_on_every_page(company):
    lines = [{"description": MARKUP, "amount": Decimal(1)}]
    holds = [{"hold": "missing_po", "detail": MARKUP, "expected": MARKUP, "found": MARKUP, "remedy": MARKUP}]
    named = dict.fromkeys(("supplier_name", "invoice_id", "po_id"), MARKUP)
    order = named | {"supplier_id": "S1", "po_line": MARKUP, "description": MARKUP}
    clerk = Clerk(
        company,
        [invoice(MARKUP, "missing_po", lines=lines, holds=holds, **named)],
        suppliers=[{"supplier_id": MARKUP, "name": MARKUP}],
        po_balances=[order],
    )
    pages = [
        clerk.open(path, document_id=MARKUP) for path in ("/", "/invoice", "/invoice/suppliers", "/invoice/orders")
    ]
    pages.append(clerk.open("/supplier", of=MARKUP))
    clerk.submit(clerk.dialog(MARKUP, "reject"), reason=MARKUP)
    for page in (*pages, clerk.open("/decisions", decided=1), clerk.open(search=MARKUP)):
        assert page.xpath("//img | //*[@onerror]") == []
        assert MARKUP in page.text_content()


def test_orders_are_offered_closest_first_and_none_is_chosen(company):
    def order(po_id, remaining_minor, **values):
        return {"po_id": po_id, "supplier_id": "S1", "currency": "EUR", "remaining_minor": remaining_minor} | values

    orders = [order("far", 90000), order("near", 12000), order("shut", 12000, is_closed=True)]
    clerk = Clerk(company, [invoice("a", "missing_po")], po_balances=[*orders, order("other", 12000, supplier_id="S2")])
    offered = clerk.open("/invoice/orders", document_id="a")
    assert (offered.xpath("//input/@value"), offered.xpath("//@checked")) == (["near", "far"], [])
    assert clerk.open("/invoice/orders", document_id="a", like="OTH").xpath("//input/@value") == ["other"]
