"""Coding, formats and recalls on the page."""

import io
from zipfile import ZipFile

from invoice_assets.publishing.export import export_cleared, void_batch
from invoice_assets.records.batches import exports_table
from tests.publishing.bills import SETTINGS, bill
from tests.review.literal_reports import publish_invoices
from tests.review.test_pages import Clerk


def test_the_queue_sorts_by_derived_due_dates_and_marks_them(company):
    undue = bill("terms", status="missing_po", due_date=None, payment_terms="Net 10")
    clerk = Clerk(company, [bill("stated", status="missing_po"), undue])
    assert clerk.listed() == ["terms", "stated"]
    assert clerk.open().xpath("//small[.='from terms']/../text()")[0].strip() == "2026-03-27"


def test_a_clerk_codes_what_stays_behind_exports_it_and_recalls_it(company):
    company.settings_file.write_text(SETTINGS)
    clerk = Clerk(company, bills := [bill("a"), bill("b", invoice_id="N-a")])

    def checked_again():
        publish_invoices(company, bills)
        return clerk.open("/batches", format="xero")

    uncoded = checked_again()
    assert uncoded.get_element_by_id("left-behind").text_content().count("No account code") == 2
    form = clerk.dialog("a", "code")
    assert "have changed" in clerk.submit(form, account_code="429", lines_digest="old").json["error"]
    assert "location" in clerk.submit(form, **{"lines.1.account_code": "429"}).json
    assert "429chosen for a" in clerk.open("/invoice", document_id="b").get_element_by_id("for-erp").text_content()

    page = checked_again()
    assert "have changed" in clerk.submit(uncoded.xpath("//form[@action='/batches']")[0]).json["error"]
    assert page.xpath("//*[@id='left-behind']") == []
    page = clerk.open(clerk.submit(page.xpath("//form[@action='/batches']")[0]).json["location"])
    archive = ZipFile(io.BytesIO(clerk.client.get(page.xpath("//a[strong='For Xero']/@href")[0]).data))
    assert archive.namelist() == ["batch-0001-1of2-xero.csv", "batch-0001-2of2-xero.csv"]

    clerk.submit(clerk.dialog("b", "recall"))
    assert exports_table(company)["document_id"].to_pylist() == ["a"]
    assert clerk.client.get("/batches/1/batch-0001-invoices.csv").status_code == 404
    assert clerk.client.get("/batches/1/for-import").text.count("429") == 1
    assert clerk.client.get("/batches/accruals?as_of=2026-03-31").text.startswith("\ufeffas_of,po_id")
    assert clerk.client.get("/batches/accruals?as_of=March").status_code == 409


def test_of_a_backlog_only_some_are_tried_for_the_format_and_all_that_fit_are_exported(company, monkeypatch):
    monkeypatch.setattr("invoice_assets.review.batch_views.MOST_TRIED", 2)
    for module in ("bills", "batches"):
        monkeypatch.setattr(f"invoice_assets.publishing.export.{module}.BILLS_AT_ONCE", 2)
    company.settings_file.write_text(SETTINGS)
    clerk = Clerk(company, [])
    bills = [bill(name, supplier_id="S9" if name in "ad" else "S1") for name in "abcde"]
    publish_invoices(company, bills, suppliers=[{"supplier_id": "S1", "name": "Acme Tools", "account_code": "310"}])
    page = clerk.open("/batches", format="xero")
    assert "5 cleared invoices waiting" in page.text_content()
    assert "At least 1 cleared invoice cannot go" in page.text_content()
    clerk.submit(page.xpath("//form[@action='/batches']")[0])
    assert exports_table(company)["document_id"].to_pylist() == ["b", "c", "e"]


def test_a_recall_is_only_from_the_batch_that_was_shown(company):
    def export_as(batch):
        publish_invoices(company, [bill("a")])
        export_cleared(company, "ap")
        publish_invoices(company, [bill("a", status="exported", batch=batch)])

    clerk = Clerk(company, [])
    export_as(1)
    form = clerk.dialog("a", "recall")
    void_batch(company, 1, made_by="ap", reason="Refused")
    export_as(2)
    assert "has left the batch that was shown" in clerk.submit(form).json["error"]
    assert "location" in clerk.submit(clerk.dialog("a", "recall")).json
