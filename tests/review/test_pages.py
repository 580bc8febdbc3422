"""The page's answers, on literal reports and with no run after a decision."""

from datetime import date, timedelta
from decimal import Decimal

import lxml.html
import pytest

from invoice_assets.questions.service import QuestionService
from invoice_assets.records.decision_log import read_decisions
from invoice_assets.records.originals import store_original
from invoice_assets.review.app import create_app
from invoice_assets.review.desk import Desk
from tests.review.literal_reports import MARKUP, invoice, publish_invoices


class Clerk:
    def __init__(self, company, invoices, **tables):
        publish_invoices(company, invoices, **tables)
        self.desk = Desk(company, "ap", lambda: None, QuestionService(company))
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
    def twin(name, other, **values):
        hold = {"hold": "duplicate_invoice", "other_document_id": other, "other_part": 1, "other_key": other}
        return invoice(name, "duplicate_invoice", holds=[hold], **values)

    clerk = Clerk(company, [twin("original", "copy"), twin("copy", "original", duplicate_of="original")])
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


def test_a_form_needs_the_token_and_a_request_needs_a_local_host(company):
    clerk = Clerk(company, [invoice("a", "price_mismatch")])
    form = clerk.dialog("a", "reject")
    assert [clerk.submit(form, token=token).status_code for token in ("", "é")] == [403, 403]
    assert read_decisions(company) == []
    for path in ("/", "/static/review.js", "/nowhere"):
        foreign = clerk.client.get(path, headers={"Host": "invoices.example"})
        assert foreign.status_code == 400
        assert clerk.desk.token not in foreign.text


def test_only_the_companys_documents_are_served_and_only_as_downloads(company):
    clerk = Clerk(company, [invoice("page.html", sha256=store_original(company, b"<script></script>"))])
    download = clerk.client.get("/invoice/original?document_id=page.html")
    assert (download.data, download.mimetype) == (b"<script></script>", "application/octet-stream")
    assert download.headers["Content-Disposition"] == "attachment; filename=page.html.bin"
    for path in (
        "/invoice/original?document_id=../records/records.sqlite",
        "/invoice/pages/1.jpg?document_id=page.html",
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
