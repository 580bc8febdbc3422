"""What the page shows from the original itself."""

import base64

from fixtures.drawing import Bill, draw_pdf
from fixtures.electronic import write_email, write_xml
from fixtures.wrappings import write_html, write_signed
from invoice_assets.records.originals import store_original
from tests.extraction.test_national_einvoices import lot
from tests.review.literal_reports import MARKUP, invoice
from tests.review.test_pages import Clerk


def opened(company, original, place, **values):
    row = invoice("a", sha256=store_original(company, original), first_page=place, last_page=place, **values)
    clerk = Clerk(company, [row])
    return clerk, clerk.open("/invoice", document_id="a")


def words(element):
    return " ".join(" ".join(element.itertext()).split())


def test_an_invoice_of_a_signed_lot_is_set_out_beside_its_email(company):
    xml = lot("fatturapa", "FatturaElettronicaBody", "A-1", "A-2")
    _, page = opened(company, write_email({"a.xml.p7m": write_signed(xml)}, MARKUP), -100_002)
    assert words(page.find_class("envelope")[0]) == f"E-mail from billing@supplier.example {MARKUP}"
    [sheet] = page.find_class("einvoice")
    assert sheet.xpath(".//*[@data-mark='invoice_id' or @data-mark='gross']/text()") == ["A-2", "307.50"]
    assert all(text in words(sheet) for text in ("14 Foundry Lane", "Steel brackets SB-20 25 5.00 23% 125.00"))
    assert ("A-1" in words(sheet), "No page to show" in words(page), page.xpath("//img")) == (False, False, [])


def test_a_pdf_that_the_xml_embeds_is_shown(company):
    scan = b"<Attachment><EmbeddedDocumentBinaryObject>%b</EmbeddedDocumentBinaryObject></Attachment>"
    files = (b"<AdditionalDocumentReference>%b</AdditionalDocumentReference>" % scan for _ in range(2))
    embedded = b"".join(files) % (base64.encodebytes(b"%PDF-1.4 cut"), base64.encodebytes(draw_pdf(Bill())))
    xml = write_xml(Bill(supplier=MARKUP)).replace(b"<cac:TaxTotal>", embedded + b"<cac:TaxTotal>")
    clerk, page = opened(company, xml, 0)
    [address] = page.xpath("//img/@src")
    assert clerk.client.get(address).mimetype == "image/jpeg"
    assert clerk.client.get(address.replace("embedded/1", "embedded/2")).status_code == 404


def test_a_web_page_is_shown_as_it_was_read(company):
    clerk, page = opened(company, write_html(Bill()), 1, page_views='[{"number": 1, "width": 595, "height": 842}]')
    picture = clerk.client.get(page.xpath("//img/@src")[0])
    assert (picture.mimetype, ">INV-1001<" in picture.text) == ("image/svg+xml", True)


def test_xml_that_is_no_einvoice_has_no_page(company):
    assert "No page to show" in words(opened(company, b"<a><b>", 0)[1])
