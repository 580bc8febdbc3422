import base64
import email as mime
import random
import struct
from email.message import EmailMessage
from zipfile import ZIP_BZIP2

import compressed_rtf
import pytest
from asn1crypto import cms, parser

from fixtures.bill import Bill
from fixtures.electronic import write_email, write_xml
from fixtures.samples import samples
from fixtures.wrappings import write_html, write_msg, write_signed, write_winmail, write_word, write_zip
from invoice_assets.model.limits import Limits
from invoice_assets.reading.containers.parts import Allowance
from invoice_assets.reading.containers.rtf import rtf_text
from invoice_assets.reading.render import file_at
from tests.extraction.test_accounting import LOGO, XML, asides, drawn, mailed, rows_of
from tests.extraction.test_parts import page, parts
from tests.reading.pages import assert_boxes_fit, error, read
from tests.reading.test_documents import email

SAMPLES = samples(Bill())
FIRST, SECOND = drawn(page("A-1")), drawn(page("A-2"))


@pytest.mark.parametrize("name", SAMPLES)
def test_each_type_of_file_gives_the_bill(name):
    (invoice,) = rows_of(SAMPLES[name])
    assert (invoice.supplier_name, invoice.invoice_id, invoice.gross) == ("Harrowgate Fasteners Ltd", "INV-1001", 307.5)
    assert ([line.amount for line in invoice.lines], invoice.doubts, invoice.error) == ([125, 125], (), None)


@pytest.mark.parametrize("name", [name for name in SAMPLES if not name.endswith((".xml", ".pdf"))])
def test_a_damaged_file_gives_a_foreseen_error_or_is_read(name):
    chance = random.Random(name)
    for attempt in range(10):
        data = bytearray(SAMPLES[name])
        if attempt % 2:
            del data[chance.randrange(len(data)) :]
        for _ in range(0 if attempt % 2 else 4):
            data[chance.randrange(len(data))] = chance.randrange(256)
        assert not any("could not be read" in (content.error or "") for content in read(bytes(data)).contents)


def test_containers_nest_and_each_page_can_be_shown():
    inner = write_zip({"b.pdf.p7m": write_signed(SECOND), "__MACOSX/._b.pdf": b"\0\5", "empty/": b""})
    data = write_msg({"winmail.dat": write_winmail({"a.zip": inner}), "a.pdf": FIRST})
    assert [(content.name, content.error) for content in read(data).contents] == [
        ("b.pdf", None),
        ("a.pdf", None),
        (None, None),
    ]
    assert parts(rows_of(data)) == [(1, "A-2", 1, 1), (2, "A-1", 2, 2)]
    assert_boxes_fit(data, read(data).pages[1])
    assert file_at(data, 1, Limits())[0].envelopes == (("Billing <billing@supplier.example>", "Your invoice"),)


@pytest.mark.parametrize(
    ("file", "place"),
    [
        (("a.docx", write_word(Bill(number="N-1"))), 2),
        (("a.zip", write_zip({"a.pdf": drawn(page("N-1"))})), 2),
        (("a.msg", write_msg({"a.pdf": drawn(page("N-1"))})), 2),
        (("a.html", b"<!-- once taken for XML -->" + write_html(Bill(number="N-1"))), 2),
        (("a.pdf.p7m", write_signed(drawn(page("N-1")))), 1),
        (("winmail.dat", write_winmail({"a.pdf": drawn(page("N-1"))})), 1),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_a_type_that_is_new_keeps_the_numbers_that_were_stored(file, place):
    """Format 1 gave the file a position, and pages only where PDFium found a PDF in it as it stood."""
    places = {row.invoice_id: row.first_page for row in mailed(file, XML, ("b.pdf", SECOND))}
    assert places == {"N-1": place, "INV-1001": -2, "A-2": 3 - place}


def test_a_wrapper_is_not_set_aside_on_a_neighbour_whom_its_rejection_would_follow():
    found = mailed(("a.pdf", FIRST), ("a.zip", write_zip({"b.pdf": SECOND})))
    assert [aside[0] for row in found for aside in asides(row)] == [3]


def test_only_a_files_one_row_stands_for_all_of_it():
    assert [row.first_page for row in mailed(XML, LOGO)] == [0]
    assert [row.first_page for row in mailed(XML, ("a.html", write_html(Bill(number="N-1"))))] == [-1, 1]


def in_chunks(data):
    """As programs that sign a stream write it: with no lengths, and in pieces."""
    pieces = b"".join(parser.emit(0, 0, 4, data[start : start + 100]) for start in range(0, len(data), 100))
    data_type, signed_type = (cms.ContentType(name).dump() for name in ("data", "signed_data"))
    content = b"\x30\x80" + data_type + b"\xa0\x80\x24\x80" + pieces + bytes(6)
    return b"\x30\x80" + signed_type + b"\xa0\x80\x30\x80\2\1\1\x31\0" + content + b"\x31\0" + bytes(6)


@pytest.mark.parametrize(
    "sign",
    [
        in_chunks,
        lambda data: write_signed(write_signed(data)),
        lambda data: b"-----BEGIN PKCS7-----\n" + base64.encodebytes(write_signed(data)) + b"-----END PKCS7-----\n",
    ],
)
def test_the_forms_of_a_signed_file(sign):
    assert [row.invoice_id for row in rows_of(sign(XML[1])) + rows_of(sign(FIRST))] == ["INV-1001", "A-1"]


def test_mail_that_is_signed_whole_is_opened():
    entity = mime.message_from_bytes(write_email({"a.pdf": FIRST}))
    del entity["From"], entity["To"], entity["Subject"], entity["MIME-Version"]
    outer = EmailMessage()
    outer["From"], outer["Subject"] = "Jörg <billing@example.com>", "Rechnung für März"
    outer.set_content(write_signed(entity.as_bytes()), "application", "pkcs7-mime", filename="smime.p7m")
    assert parts(rows_of(outer.as_bytes())) == [(1, "A-1", 1, 1)]
    assert file_at(outer.as_bytes(), 1, Limits())[0].envelopes == (("Jörg <billing@example.com>", "Rechnung für März"),)


def test_a_subject_that_cannot_be_decoded_costs_nothing():
    data = write_email({"a.pdf": FIRST}).replace(b"Your invoice", b"=?utf-7?q?+2AA-?=")
    assert parts(rows_of(data)) == [(1, "A-1", 1, 1)]


def patched(archive, offset, value):
    """In the entry's record in the archive's directory."""
    start = archive.rindex(b"PK\1\2") + offset
    return archive[:start] + value + archive[start + len(value) :]


def nested(wrap, depth):
    return wrap(nested(wrap, depth - 1)) if depth else XML[1]


ZEROS = write_zip({"a.pdf": bytes(2_000_000)})
REFUSED = {
    "needs a password": patched(write_zip({"a.pdf": FIRST}), 8, b"\1"),
    "another method": patched(write_zip({"a.pdf": FIRST}), 10, bytes([ZIP_BZIP2])),
    "packed file is damaged": patched(ZEROS, 24, struct.pack("<I", 100)),
    "is encrypted": b"\x30\x0b" + cms.ContentType("enveloped_data").dump(),
    "holds nothing": write_signed(None),
    "is a spreadsheet": write_zip({"[Content_Types].xml": b"", "xl/workbook.xml": b""}),
    "limits.file_megabytes": ZEROS,
    "1 MB": write_word("<a/>" + " " * 2_000_000),
    "limits.pages": write_zip({f"{number}.pdf": b"" for number in range(21)}),
    "limit of 20": nested(lambda inner: write_zip(dict.fromkeys("abc", inner)), 3),
    "limit on nesting": nested(lambda inner: write_zip({"a.zip": inner}), 11),
    "10 deep": nested(write_signed, 11),
    "more parts than the limit": b"From: a\nContent-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\n\n" * 2_001,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_refused_is_one_error_that_names_the_cause(cause):
    assert cause in error(REFUSED[cause], file_megabytes=1, pages=20)


def test_a_bomb_costs_only_its_own_row():
    found = rows_of(email(("a.zip", ZEROS), ("b.pdf", SECOND)).as_bytes(), file_megabytes=1)
    assert [(row.invoice_id, row.first_page) for row in found] == [(None, -1), ("A-2", 1)]


def test_outlook_keeps_html_inside_rtf():
    rtf = (
        rb"{\rtf1\ansi\ansicpg1250\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag64 <td>}\htmlrtf {\b junk\htmlrtf0 "
        rb"z\'b3 \u8364?5\htmlrtf }\htmlrtf0 {\*\mhtmltag1 <img>}{\*\htmltag72 </td>}}"
    )
    assert rtf_text(compressed_rtf.compress(rtf), Allowance(Limits())) == ("<td>zł €5</td>", True)


def test_a_winmails_own_text_may_be_the_invoice():
    html = write_html(Bill()).replace(b"{", rb"\{").replace(b"}", rb"\}")
    rtf = compressed_rtf.compress(rb"{\rtf1\fromhtml1{\*\htmltag0 " + html + b"}}", compressed=False)
    (invoice,) = rows_of(write_winmail({}, struct.pack("<IIII", 1, 0x10090102, 1, len(rtf)) + rtf))
    assert (invoice.gross, len(invoice.lines)) == (300, 2)


def test_the_files_inside_a_word_file_are_attachments():
    data = write_word("<document/>", **{"word/media/image1.png": LOGO[1], "word/embeddings/a.xml": write_xml(Bill())})
    (invoice,) = rows_of(data)
    assert [reason.split(": ")[-1] for *_, reason in asides(invoice)] == ["Blank", "a logo or a small picture"]
