"""Web pages, Word files and the texts of e-mails."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from fixtures.bill import Bill
from fixtures.electronic import write_email
from fixtures.wrappings import write_html, write_word
from invoice_assets.model.limits import Limits
from invoice_assets.reading.render import page_picture
from tests.extraction.test_accounting import asides, drawn, rows_of
from tests.extraction.test_parts import page, parts
from tests.reading.pages import error, lines, read, texts
from tests.reading.test_documents import email
from tests.typeset import PLAIN_INVOICE

ROWS = [("Item", "Qty", "Amount"), ("A long name for a pump", "2", "1 250,00"), ("Seal", "10", "5,00")]


def web(body, style=""):
    return f"<html><style>{style}</style><body>{body}</body></html>".encode()


def word(body, **other_parts):
    return write_word(f"<document xmlns='urn:w'><body>{body}</body></document>", **other_parts)


def marked_up(row, cell, between=""):
    return "".join(row.format(between.join(cell.format(text) for text in texts)) for texts in ROWS)


TABLES = {
    "table": web(f"<table>{marked_up('<tr>{}', '<td>{}')}</table>"),
    "a table for each row": web(marked_up("<table width=600><tr>{}</tr></table>", "<td><p>{}</p></td>")),
    "flex": web(marked_up("<div class=r>{}</div>", "<span>{}</span>"), ".r { display: flex }"),
    "floats": web(marked_up("<div>{}<br style=clear:both></div>", "<div style='float:left'>{}</div>")),
    "grid": web(
        f"<main>{marked_up('{}', '<b>{}</b>')}</main>", "main{display:grid;grid-template-columns:2fr repeat(2,1fr)}"
    ),
    "pre": web("<pre>" + "\n".join("".join(text.ljust(30) for text in row) for row in ROWS) + "</pre>"),
    "word table": word(f"<tbl>{marked_up('<tr>{}</tr>', '<tc><p><r><t>{}</t></r></p></tc>')}</tbl>"),
    "word tabs": word(marked_up("<p><r>{}</r></p>", "<t>{}</t>", "<tab/><tab/>")),
    "tabs in an e-mail": b"From: a\nSubject: b\n\n" + marked_up("{}\n", "{}", " \t").encode(),
}


@pytest.mark.parametrize("form", TABLES)
def test_a_table_keeps_its_rows_and_columns(form):
    found = lines(TABLES[form])
    assert [line.text for line in found] == [text for row in ROWS for text in row]
    assert [len({line.box.left for line in found[column::3]}) for column in range(3)] == [1, 1, 1]
    assert [len({line.box.top for line in found[row : row + 3]}) for row in (0, 3, 6)] == [1, 1, 1]


def test_what_a_browser_hides_is_not_read():
    hidden = ["display:none", "visibility:hidden", "font-size:0", "opacity:0", "max-height:0;overflow:hidden"]
    body = "".join(f"<p style='{style}'>9.99</p>" for style in hidden) + "<p hidden>9.99</p><p class=a id=b>9.99</p>"
    shown = "<div style='font-size:0'><p style='font-size:14px'>To\xadtal <b> 1</b>2.00<script>9.99</script></p></div>"
    assert texts(web(body + shown, "#b { display: none } .a { display: block }")) == ["Total 12.00"]


def test_word_gives_its_header_boxes_and_changes_but_not_what_is_struck_out_or_hidden():
    box = "<txbxContent><p><r><t>Boxed</t></r></p></txbxContent>"
    body = f"""<p><r><t>Total 1</t></r><del><r><t>9</t></r></del><ins><r><t>2.00</t></r></ins>
        <r><rPr><vanish/></rPr><t>9</t></r><r><Choice>{box}</Choice><Fallback>{box}</Fallback></r></p>
        <p><r><br type="page"/><t>Second</t></r></p><sectPr><headerReference type="default" id="h"/></sectPr>"""
    other_parts = {
        "word/_rels/document.xml.rels": b'<links><link Id="h" Target="header1.xml"/></links>',
        "word/header1.xml": b"<hdr><p><r><t>Tern Ltd</t></r></p></hdr>",
    }
    found = [[line.text for line in page.lines] for page in read(word(body, **other_parts)).pages]
    assert found == [["Tern Ltd", "Total 12.00", "Boxed"], ["Tern Ltd", "Second"]]


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ("Łódź", "cp1250", "windows-1250"),
        ("Größe €", "cp1252", "iso-8859-1"),
        ("Łódź", "utf-8", ""),
        ("Łódź", "utf-16", ""),
    ],
)
def test_a_web_pages_encoding_is_followed(text, encoding, declared):
    assert texts(f"<html><meta charset='{declared}'><p>{text}</html>".encode(encoding)) == [text]


def test_the_picture_has_each_line_as_text_in_its_box():
    data = web("<p>&lt;script&gt;alert(1)&lt;/script&gt; 東京</p><img src='https://example.com/a.png' alt='Tern logo'>")
    (found,) = read(data).pages
    picture, media_type = page_picture(data, found.view, Limits(), 900)
    drawn_texts = [(each.text, float(each.get("x"))) for each in etree.fromstring(picture)]
    assert (media_type, drawn_texts) == ("image/svg+xml", [(line.text, line.box.left) for line in found.lines])
    assert [text for text, _ in drawn_texts] == ["<script>alert(1)</script> 東京", "Tern"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<p>a" * 3_000, "limits.pages"),
        ("<p style='break-after:page'>a" * 3, "limits.pages"),
        ("<div>" * 900 + "a", "nested too deeply"),
        ("<table><tr>" + "<td>Total" * 200, "too wide"),
        ("<script>document.write('Total 12.00')</script>", "blank"),
    ],
    ids=lambda value: value[:12],
)
def test_a_page_that_cannot_be_set_says_why(body, cause):
    assert cause in error(web(body), pages=2)


TAGS = ["table", "tr", "td", "th", "div", "p", "span", "pre", "br", "b", "caption", "tfoot", "form"]
STYLES = [
    "",
    "{a\1=b",
    "colspan=3",
    "rowspan=2",
    "width=90%",
    "align=right",
    "style=display:flex",
    "style=display:grid",
]
STYLES += ["style=float:right", "style=display:table", "style=display:table-row", "style=display:inline-block"]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(TAGS), st.sampled_from(STYLES), st.booleans()), min_size=1, max_size=25))
def test_any_markup_gives_each_word_once_and_on_the_page(tags):
    body = "".join(f"<{'/' * ends}{tag} {style}> w{number} " for number, (tag, style, ends) in enumerate(tags))
    (found,) = read(web(body)).pages
    words = [word for line in found.lines for word in line.words]
    assert sorted(word.text for word in words) == sorted(f"w{number}" for number in range(len(tags)))
    assert all(0 < word.left < word.right < found.view.width for word in words)


NOTES = [
    "Please find our invoice attached.",
    "Please find invoice A-1 attached.\nTotal due: £999.00",
    "Invoice A-1 is attached. A reminder:\nInvoice no: A-0\nTotal £45.00",
    "Your account balance is £1,250.00. Call 0113 496 0000.",
    PLAIN_INVOICE.replace("T-2041", "A-1"),
]


@pytest.mark.parametrize("note", NOTES, ids=range(len(NOTES)))
def test_a_covering_note_adds_no_row(note):
    (invoice,) = rows_of(write_email({"a.pdf": drawn(page())}, text=note))
    assert (invoice.invoice_id, asides(invoice)) == ("A-1", [(2, 2, "The text of the e-mail")])


def test_a_text_that_is_an_invoice_has_its_row_beside_the_attachments():
    plain = PLAIN_INVOICE.replace("^", "")
    assert parts(rows_of(write_email({"a.pdf": drawn(page())}, text=plain))) == [(1, "A-1", 1, 1), (2, "T-2041", 2, 2)]
    (quoted,) = rows_of(write_email({}, text="".join(f"> {line}\n" for line in plain.splitlines())))
    assert (quoted.supplier_name, quoted.gross, quoted.doubts) == ("Tern Engineering Ltd", 1200, ())


def test_a_forwarded_invoice_gives_one_row():
    forwarded = email()
    forwarded.get_payload(1).set_content(write_html(Bill()).decode(), subtype="html")
    assert [row.gross for row in rows_of(email(("", forwarded)).as_bytes())] == [300]


def test_a_notice_alone_is_held_and_a_note_alone_says_so():
    notice = "Tern Ltd\n\nInvoice\nInvoice no: A-7\nInvoice date: 17 March 2026\nTotal £120.00\nView it in our portal."
    (held,) = rows_of(write_email({}, text=notice))
    assert any("notice or a reminder" in doubt.reason for doubt in held.doubts)
    (empty,) = rows_of(write_email({}, text="See you on Monday."))
    assert (empty.first_page, "no attachment" in empty.error) == (0, True)
