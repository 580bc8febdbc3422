"""Every page and attachment of a file belongs to a row."""

import random
from dataclasses import replace

import pytest

from fixtures.drawing import Bill
from fixtures.electronic import embed_xml, write_xml
from fixtures.wrappings import write_winmail
from invoice_assets.extraction.invoices import extract_invoices
from invoice_assets.model.invoice import Buyer
from invoice_assets.model.pages import Content
from tests.extraction.test_parts import DELIVERY_NOTE, TERMS, attachments, numbered, page, parts
from tests.reading.pages import assert_boxes_fit, blank, pdf, read, saved
from tests.reading.test_documents import email
from tests.typeset import PAGE_BREAK, invoices_in, typeset

GUIDE = "^Understanding your bill\nThe total is at the foot of the page.\n"
LOGO = ("logo.png", saved(blank((240, 80))))
XML = ("invoice.xml", write_xml(Bill()))
HTML = ("invoice-2.html", b"<html><body><h1>Invoice 78</h1>Total 12.00</body></html>")


def drawn(text):
    def draw(canvas):
        for line in typeset(text).pages[0].lines:
            canvas.setFont("Courier", 8)
            canvas.drawString(line.box.left, 800 - line.box.bottom, line.text)

    return pdf(draw, size=(595, 842))


def rows_of(data, **limits):
    return extract_invoices(read(data, **limits), Buyer())


def mailed(*files):
    return rows_of(email(*files).as_bytes())


def asides(invoice):
    return [(aside.first_page, aside.last_page, aside.reason) for aside in invoice.set_aside]


def test_what_comes_with_an_invoice_is_set_aside_on_it_with_the_reason():
    (invoice,) = invoices_in(PAGE_BREAK.join([DELIVERY_NOTE, page(), page(), GUIDE]))
    assert asides(invoice) == [
        (1, 1, 'No invoice, by its heading "Delivery note"'),
        (3, 3, "A copy of A-1"),
        (4, 4, "A specimen, or a guide to the bill"),
    ]


@pytest.mark.parametrize(
    ("second", "kind", "is_doubted"),
    [
        (page("A-2", title="Statement"), "other", False),
        ("^SPECIMEN\n" + page("A-2"), "invoice", True),
        ("^How to read your bill\n" + page("A-2"), "invoice", True),
        (page("A-2").replace("Spacer  ", "Specimen"), "invoice", False),
        (page("A-2") + GUIDE, "invoice", False),
    ],
)
def test_a_page_with_its_own_number_and_total_has_its_own_row(second, kind, is_doubted):
    _, invoice = invoices_in(PAGE_BREAK.join([page(), second]))
    assert (invoice.invoice_id, invoice.document_type, invoice.first_page) == ("A-2", kind, 2)
    assert any(doubt.field == "document_type" for doubt in invoice.doubts) == is_doubted


@pytest.mark.parametrize("name", ["Tern Gas Ltd", "Ternhill Cleaning Ltd", "Oak Foods Ltd"])
@pytest.mark.parametrize("item", ["Spacer", "Mop     \nBucket\nBrush\nCloth\nSponge"])
def test_two_suppliers_invoices_with_one_number_and_total_never_merge(name, item):
    other = page().replace("Tern Ltd", name).replace("Spacer", item)
    assert [invoice.supplier_name for invoice in invoices_in(page() + PAGE_BREAK + other)] == ["Tern Ltd", name]
    assert len(attachments(typeset(page()), typeset(other, first_page=2))) == 2


def test_namesakes_with_other_tax_ids_never_merge():
    pages = [page() + f"VAT no: {tax_id}\n" for tax_id in ("GB123456782", "GB999009902")]
    assert len(invoices_in(PAGE_BREAK.join(pages))) == 2


def test_a_receipt_that_comes_with_its_invoice_shows_that_it_is_paid():
    (invoice,) = invoices_in(PAGE_BREAK.join([page(), page(title="Receipt") + "\nPaid in full\n"]))
    assert (invoice.payment_notice, len(invoice.set_aside)) == ("Paid in full", 1)


@pytest.mark.parametrize(
    "file",
    [
        ("a.xml.p7m", b"\x30\x80\x06"),
        ("a.zip", b"PK\x03\x04"),
        ("a.odt", b"PK\x03\x04"),
        ("a.xml", b"<a/>"),
        ("a.csv", b"Due,9.50"),
    ],
    ids=lambda file: file[0],
)
def test_an_attachment_that_is_not_read_has_a_row_that_names_it(file):
    errors = [row.error for row in mailed(file, ("a.pdf", drawn(page()))) if row.error]
    assert [error.split(":")[0] for error in errors] == [f"Attachment {file[0]}"]


def test_attachments_that_cannot_be_bills_are_set_aside():
    files = [LOGO, ("smime.p7s", b"\x30\x80"), ("ATT00001.txt", b"Sent from my phone"), ("", email())]
    (invoice,) = mailed(*files, ("a.pdf", drawn(page())))
    kinds = [aside.reason.split(": ")[-1] for aside in invoice.set_aside]
    assert kinds == [
        "a logo or a small picture",
        "a digital signature",
        "a covering note",
        *["The text of the e-mail"] * 2,
    ]


def test_a_forwarded_email_whose_text_may_be_a_bill_has_a_row():
    forwarded = email()
    forwarded.get_payload(1).set_content("<h1>Invoice 78</h1>Total 12.00", subtype="html")
    _, row = mailed(XML, ("", forwarded))
    assert (row.gross, bool(row.doubts)) == (12, True)


def test_lesser_attachments_are_numbered_after_the_documents():
    """Stored decisions and exports are bound to these ranges."""
    outer = embed_xml(drawn(page("A-1")), drawn(page("A-3")), "inner.pdf")
    rows = mailed(HTML, LOGO, ("a.pdf", outer), XML, ("b.pdf", drawn(page("A-2"))))
    assert parts(rows) == [
        (1, "A-1", 1, 1),
        (2, "INV-1001", -2, -2),
        (3, "A-2", 2, 2),
        (4, "78", 3, 3),
        (5, "A-3", 4, 4),
    ]
    assert parts(mailed(LOGO, XML)) == [(1, "INV-1001", 0, 0)]


def test_a_pdf_inside_a_pdf_is_read_and_can_be_shown():
    data = embed_xml(drawn(TERMS), drawn(page()), "inner.pdf")
    assert parts(rows_of(data)) == [(1, "A-1", 2, 2)]
    assert_boxes_fit(data, read(data).pages[1])


def test_a_document_that_the_einvoice_names_only_supports_it():
    xml = write_xml(Bill()).replace(b"<cac:TaxTotal>", b"<Note>See hotel.pdf</Note><cac:TaxTotal>")
    (invoice,) = rows_of(embed_xml(embed_xml(drawn(page()), xml), drawn(page("H-1")), "hotel.pdf"))
    assert asides(invoice) == [(-2, -2, "Attachment hotel.pdf: a supporting document of the e-invoice")]


def test_files_inside_a_file_are_refused_past_the_limit():
    data = embed_xml(drawn(page()), b"Total 1.00" * 100_000, "large.txt")
    first, second = rows_of(data, file_megabytes=0.5)
    assert (first.invoice_id, "limits.file_megabytes" in second.error) == ("A-1", True)


def test_each_file_of_a_winmail_has_a_row():
    wrapped = write_winmail({f"{number}.pdf": drawn(page(f"A-{number}")) for number in (1, 2, 3)})
    assert sorted(row.invoice_id for row in mailed(("winmail.dat", wrapped))) == ["A-1", "A-2", "A-3"]
    assert [row.invoice_id for row in mailed(("winmail.dat", write_winmail(dict([XML, LOGO]))))] == ["INV-1001"]
    assert "winmail.dat is damaged" in mailed(XML, ("winmail.dat", write_winmail(dict([HTML]))[:-9]))[1].error


def random_reading(chance):
    """With the supplier and number of each bill in it."""
    contents, bills, next_page = [], set(), 1
    for _ in range(chance.randint(1, 4)):
        pageless = [Content(error="Locked"), Content(aside="a logo", name="a.png"), Content(xml=XML[1])]
        if contents and chance.random() < 0.4:
            contents.append(chance.choice(pageless))
            continue
        pages = []
        for _ in range(chance.randint(1, 4)):
            bill = chance.choice(["Tern Ltd", "Ternhill Ltd"]), chance.choice(["A-1", "A-2"])
            printed = page(bill[1]).replace("Tern Ltd", bill[0])
            pages.append(chance.choice([printed, printed, TERMS, DELIVERY_NOTE, GUIDE, "\n"]))
            bills |= {bill} if pages[-1] is printed else set()
        content = typeset(PAGE_BREAK.join(pages), first_page=next_page)
        contents.append(content if "".join(pages).strip() else replace(content, error="Illegible"))
        next_page += len(pages)
    return numbered(*contents), bills


def test_every_page_and_attachment_is_accounted_for_and_every_bill_has_its_own_range():
    for seed in range(150):
        reading, bills = random_reading(random.Random(seed))
        rows = extract_invoices(reading, Buyer())
        own = [number for row in rows for number in range(row.first_page, row.last_page + 1)]
        aside = [n for row in rows for a in row.set_aside for n in range(a.first_page, a.last_page + 1) if a.reason]
        places = {page.view.number for page in reading.pages}
        places |= {-position for position, content in enumerate(reading.contents, 1) if not content.pages}
        assert len(own) == len(set(own)), seed
        assert {*own, *aside} == places or own == [0], seed
        found = {(row.supplier_name, row.invoice_id) for row in rows}
        assert all((name, number) in found or (None, number) in found for name, number in bills), seed
