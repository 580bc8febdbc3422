import json

from hypothesis import given, settings
from hypothesis import strategies as st

from invoice_assets.extraction.documents.elements import layout_elements
from invoice_assets.extraction.invoices import rank_contents
from invoice_assets.extraction.output import invoice_to_json
from invoice_assets.model.pages import Reading
from tests.typeset import invoice_in, invoices_in, typeset

PAGE = """^Tern Ltd                              ^INVOICE
4 Mill Lane
Leeds LS10 1AB                        Invoice No:  55102

Bill to
Avon Ltd

Description                 Qty       Price        Amount
<b>Nuts & bolts</b>          10        2.00         20.00
                                      Total        £20.00
<footer>


Page 1 of 1
"""
PIECES = st.sampled_from(
    [
        *("Invoice", "Credit note", "No.", "Date", "Total", "Subtotal", "VAT", "20%", "Amount due", "Paid", "Qty"),
        *("Description", "Price", "Amount", "Discount", "Bill to:", "Acme Ltd", "IBAN", "PO", "Rounding", "Net"),
        *("0.00", "0", "1", "-1", "100%", "20.00", "-20.00", "€120.00", "$1,000", "(5.00)", "9" * 23, "03/04/2026"),
        *("<page>", "٣٤", "²", "ß", ":", "/", "("),
    ]
)


def test_json_has_decimal_strings_and_evidence_on_the_page():
    shown = json.loads(json.dumps(invoice_to_json(invoice_in(PAGE), "in/a.pdf")))
    assert (shown["document_id"], shown["gross"], shown["holds"], shown["tax"]) == ("in/a.pdf", "20.00", [], None)
    assert shown["lines"][0]["unit_price"] == "2.00"
    evidence = shown["evidence"]["gross"]
    assert (evidence["page"], evidence["text"], evidence["reason"]) == (1, "£20.00", "The other figures add up to it")
    assert [round(edge, 2) for edge in evidence["box"]] == [0.5, 0.18, 0.55, 0.19]


def test_a_total_of_zero_is_held():
    shown = invoice_to_json(invoice_in(PAGE.replace("20.00", " 0.00").replace("2.00", "0.00")), "")
    assert (shown["holds"], shown["doubts"]) == (["needs_review"], [{"field": "gross", "reason": "The total is zero"}])


def test_elements_come_in_reading_order_with_tables_as_escaped_html():
    elements = layout_elements(rank_contents(Reading((typeset(PAGE),))))
    assert [(element.type, element.content) for element in elements] == [
        ("section_header", "Tern Ltd"),
        ("title", "INVOICE"),
        ("text", "4 Mill Lane\nLeeds LS10 1AB"),
        ("text", "Invoice No: 55102"),
        ("section_header", "Bill to"),
        ("text", "Avon Ltd"),
        (
            "table",
            "<table><tr><th>Description</th><th>Qty</th><th>Price</th><th>Amount</th></tr>"
            "<tr><td>&lt;b&gt;Nuts &amp; bolts&lt;/b&gt;</td><td>10</td><td>2.00</td><td>20.00</td></tr></table>",
        ),
        ("text", "Total £20.00"),
        ("page_footer", "Page 1 of 1"),
    ]
    assert all(0 <= edge <= 1 for element in elements for edge in element.bbox)


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.tuples(PIECES, st.sampled_from([" ", "    "])), max_size=6), max_size=14),
    st.sampled_from(["text", "ocr"]),
)
def test_any_jumble_gives_a_result_and_none_without_number_and_total_is_sound(rows, source):
    text = "".join("".join(piece + gap for piece, gap in row).strip() + "\n" for row in rows)
    layout_elements(rank_contents(Reading((typeset(text),))))
    invoices = invoices_in(text, source=source)
    assert [invoice.part for invoice in invoices] == list(range(1, len(invoices) + 1)) != []
    for shown in (invoice_to_json(invoice, "") for invoice in invoices):
        assert shown["error"] or shown["holds"] or (shown["invoice_id"] and shown["gross"] and shown["currency"])


def test_absurd_figures_on_a_scan_are_read_without_overflow():
    huge = "9" * 20 + ".99"
    invoice = invoice_in(f"^Invoice 1042\nSpacer  {huge}  {huge}  12.00\nTotal  £{huge}\n", source="ocr")
    assert str(invoice.gross) == huge
