import random
from email.message import EmailMessage

import pytest
from reportlab.lib.utils import ImageReader

from invoice_assets.model.document_tables import OCR_LINES
from invoice_assets.model.limits import Limits, ReadOptions
from invoice_assets.model.pages import Box, Content, Line, Page, PageView, Reading, Word
from invoice_assets.reading.line_rows import line_rows, reading_from_rows
from invoice_assets.reading.version import reader_key
from tests.reading.pages import TEXTS, assert_boxes_fit, blank, error, invoice, pdf, picture, read, saved, texts

XML = b'<?xml version="1.0"?><Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"/>'
NOTE = "Please find it attached."


def email(*files, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "billing@example.com", "Your invoice"
    message.set_content(NOTE)
    message.add_alternative(f"<p>{NOTE}</p>", subtype="html")
    for name, data in files:
        if isinstance(data, EmailMessage):
            message.add_attachment(data)
        else:
            message.add_attachment(data, "application", "octet-stream", filename=name, **options)
    return message


@pytest.mark.parametrize("disposition", ["attachment", "inline"])
def test_an_attachment_is_judged_by_its_content(disposition):
    assert texts(email(("scan.dat", pdf(invoice)), disposition=disposition).as_bytes()) == [*TEXTS, NOTE]


def test_pages_run_on_through_attachments_and_forwarded_emails():
    terms = pdf(*[lambda canvas: canvas.drawString(200, 100, "Terms of sale")] * 2)
    forwarded = email(("invoice.pdf", pdf(invoice)), ("invoice.xml", XML))
    files = [
        ("terms.pdf", terms),
        ("logo.png", saved(blank((240, 80)))),
        ("März.pdf", b"%PDF-1.4 cut"),
        ("", forwarded),
    ]
    data = email(*files).as_bytes()
    reading = read(data)
    assert [(len(content.pages), content.xml, content.error) for content in reading.contents] == [
        (2, None, None),
        (0, None, "Attachment März.pdf: The PDF is damaged or incomplete"),
        (1, None, None),
        (0, XML, None),
        (0, None, None),
        *[(1, None, None)] * 2,
    ]
    assert [page.view.number for page in reading.pages] == [1, 2, 3, 4, 5]
    assert_boxes_fit(data, reading.pages[2])


def test_a_banner_in_the_body_is_not_read():
    message = email(("invoice.xml", XML))
    message.add_attachment(saved(blank((1400, 400))), "image", "png", cid="<banner>", disposition="inline")
    assert [content.aside for content in read(message.as_bytes()).contents] == [None, "a logo or a small picture", None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_xml_is_passed_on_unparsed(encoding):
    data = XML.decode().encode(encoding)
    assert read(data).contents == (Content(xml=data),)


REFUSED = {
    "is empty": b"",
    "is not a PDF, an image": b"Dear customer, your invoice follows.",
    "ZIP archive": b"PK\x03\x04 %PDF-1.4",
    "PDF is damaged": pdf(invoice)[:300],
    "image is damaged": saved(picture())[:2000],
    "is blank": pdf(lambda canvas: None),
    "no attachment": b"From: billing@example.com\nSubject: Your invoice\n\n",
    "too narrow": saved(blank((30_000, 20))),
    "too small": saved(blank((1, 1))),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_gives_nothing_says_why(cause):
    assert cause in error(REFUSED[cause])


LARGE = blank((2000, 1000))
TWO_PAGES = pdf(invoice, invoice)


@pytest.mark.parametrize(
    ("data", "limit"),
    [
        (TWO_PAGES, {"file_megabytes": 0.001}),
        (TWO_PAGES, {"pages": 1}),
        (saved(blank((50, 50)), "TIFF", save_all=True, append_images=[blank((50, 50))] * 9), {"pages": 2}),
        (saved(LARGE), {"image_megapixels": 1.9}),
        (pdf(lambda canvas: canvas.drawImage(ImageReader(LARGE), 0, 0, 99, 99)), {"image_megapixels": 1.9}),
    ],
    ids=["size", "pdf-pages", "tiff-pages", "image", "image-in-pdf"],
)
def test_past_a_limit_the_error_names_it(data, limit):
    assert f"limits.{next(iter(limit))}" in error(data, **limit)


def test_a_document_at_the_page_limit_is_read():
    assert texts(TWO_PAGES, pages=2) == TEXTS * 2


@pytest.mark.parametrize("size", [(14_400, 14_400), (14_400, 3), (3, 3)])
def test_a_page_of_absurd_size_gives_a_plain_error(size):
    assert "blank" in error(pdf(lambda canvas: canvas.line(0, 1, 99, 1), size=size))


SMALL = picture(lambda canvas: canvas.drawString(8, 12, "Total 12.00"), size=(80, 32), scale=2)
SOUND = {
    "pdf": pdf(lambda canvas: canvas.drawString(8, 12, "Total 12.00"), size=(80, 32)),
    **{name: saved(SMALL, name) for name in ("png", "jpeg", "tiff", "webp", "gif", "bmp")},
    "eml": email(("a.xml", XML), ("b.pdf", pdf(invoice))).as_bytes(),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", SOUND)
def test_a_damaged_file_gives_text_or_a_foreseen_error(kind):
    chance = random.Random(kind)
    for attempt in range(12):
        data = bytearray(SOUND[kind])
        if attempt % 2:
            del data[chance.randrange(len(data)) :]
        else:
            for _ in range(3):
                data[chance.randrange(min(len(data), 200 if attempt % 4 else 10**6))] = chance.randrange(256)
        for content in read(bytes(data), image_megapixels=1).contents:
            assert content.error or content.xml or content.pages[0].lines
            assert "could not be read" not in (content.error or "")


def stored(reading):
    return reading_from_rows(OCR_LINES.from_rows(line_rows(reading)).to_pylist())


def test_a_reading_survives_being_stored():
    line = Line("Größe 12", Box(1, 2.5, 30, 14), (Word("Größe", 1, 20), Word("12", 22, 30)), "ocr", 0.8, ("Größe 17",))
    pages = Page(PageView(1, 600, 800.5, (1.5,) * 9), (line, line)), Page(PageView(2, 600, 800), ())
    others = Content(error="Locked", name="a.pdf", position=2), Content(aside="a logo", is_message_text=True)
    reading = Reading((Content(pages, b"\xff\xfe<"), *others))
    assert stored(reading) == reading


def test_a_file_embedded_in_an_einvoice_is_not_stored_again():
    xml = b"<Invoice><Scan>\n" + b"QUJD" * 19 + b"\n" + (b"QUJD" * 19 + b"\n") * 200 + b"  </Scan><ID>7</ID></Invoice>"
    assert stored(Reading((Content(xml=xml),))).contents[0].xml == b"<Invoice><Scan></Scan><ID>7</ID></Invoice>"


def test_the_cache_key_follows_what_changes_a_reading():
    options = [ReadOptions(), ReadOptions("always"), ReadOptions(limits=Limits(pages=3))]
    assert len({reader_key(option) for option in options}) == 3
    assert reader_key(ReadOptions(limits=Limits(file_megabytes=100.0, page_seconds=5))) == reader_key(ReadOptions())
