import re
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixtures.drawing import Bill, Line
from fixtures.electronic import write_xml
from invoice_assets.extraction.einvoice import parse_einvoices
from invoice_assets.model.invoice import Buyer, InvoiceLine, TaxLine
from invoice_assets.model.totals import check_totals

both_syntaxes = pytest.mark.parametrize("syntax", ["ubl", "cii"])
US = Buyer(("Larkfield Instruments Ltd",), ("GB999009902",))


def parse_einvoice(xml, buyer):
    (invoice,) = parse_einvoices(xml, buyer)
    return invoice


def read(xml, *edits, buyer=US):
    text = xml.decode()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return parse_einvoice(text.encode(), buyer)


def doubted(invoice):
    return [doubt.field for doubt in invoice.doubts]


@both_syntaxes
def test_reads_every_field(syntax):
    invoice = read(write_xml(Bill(shipping=10, supplier="Müller & Söhne <AG>"), syntax))
    assert (invoice.document_type, invoice.invoice_id, invoice.currency) == ("invoice", "INV-1001", "GBP")
    assert (invoice.supplier_name, invoice.supplier_tax_id) == ("Müller & Söhne <AG>", "GB123456782")
    assert (invoice.invoice_date, invoice.due_date) == (date(2026, 3, 17), date(2026, 4, 16))
    assert (invoice.bank_accounts, invoice.po_ids) == (("GB82WEST12345698765432",), ("PO-4501",))
    assert (invoice.subtotal, invoice.shipping, invoice.tax, invoice.gross) == (260, 10, 52, 312)
    assert invoice.taxes == (TaxLine(20, 260, 52),)
    assert invoice.lines[1] == InvoiceLine("SB-20", "Steel brackets", 25, 5, 125, unit="C62")
    assert (invoice.evidence["gross"].text, invoice.evidence["lines.2"].text) == ("312.00", "125.00")
    assert invoice.has_all_lines
    assert not (invoice.doubts or invoice.error or invoice.wrong_buyer or invoice.payment_notice)
    assert check_totals(invoice).mismatch is None


@pytest.mark.parametrize(
    ("syntax", "kind", "code", "quantity"),
    [
        ("ubl", "credit_note", "381", 1),
        ("ubl", "invoice", "381", 1),
        ("ubl", "invoice", "380", -1),
        ("cii", "invoice", "381", 1),
        ("cii", "invoice", "380", -1),
        ("cii", "invoice", "384", -1),
    ],
)
def test_a_refund_takes_its_sign_once(syntax, kind, code, quantity):
    bill = Bill(kind=kind, lines=(Line("Returned pump", quantity, "100.00"),), tax_rate=21, cites="INV-9")
    invoice = read(write_xml(bill, syntax, code))
    assert (invoice.document_type, invoice.cited_invoice_id) == ("credit_note", "INV-9")
    assert (invoice.subtotal, invoice.tax, invoice.gross) == (-100, -21, -121)
    assert invoice.lines == (InvoiceLine(None, "Returned pump", -1, 100, -100, unit="C62"),)
    assert not invoice.doubts


@both_syntaxes
def test_a_negative_credit_note_is_never_a_payment_and_is_doubted(syntax):
    invoice = read(write_xml(Bill(kind="credit_note", lines=(Line("Pump", 1, "-100.00"),)), syntax))
    assert (invoice.gross, doubted(invoice)) == (-120, ["document_type"])
    assert (invoice.lines[0].quantity, invoice.lines[0].unit_price) == (-1, 100)


@both_syntaxes
def test_tax_rounded_on_each_line_is_kept_as_stated(syntax):
    bill = Bill(lines=(Line("Stamp", 1, "0.13"),) * 3)
    invoice = read(write_xml(bill, syntax), (">0.08<", ">0.09<"), (">0.47<", ">0.48<"))
    assert (invoice.tax, invoice.gross) == (Decimal("0.09"), Decimal("0.48"))
    assert check_totals(invoice).mismatch is None


@both_syntaxes
def test_a_prepayment_leaves_the_total_whole(syntax):
    invoice = read(write_xml(Bill(paid=100), syntax))
    assert (invoice.gross, invoice.amount_due, invoice.doubts) == (300, 200, ())
    assert invoice.payment_notice == "Prepaid amount 100.00 GBP"


@both_syntaxes
@pytest.mark.parametrize("code", ["389", "9999", "abc"])
def test_self_billed_and_unknown_types_are_doubted(syntax, code):
    assert doubted(read(write_xml(Bill(), syntax, code))) == ["document_type"]


@both_syntaxes
def test_a_pro_forma_is_no_invoice(syntax):
    assert read(write_xml(Bill(), syntax, "325")).document_type == "other"


def test_a_ubl_order_is_no_invoice():
    order = parse_einvoice(b'<Order xmlns="urn:oasis:names:specification:ubl:schema:xsd:Order-2"/>', US)
    assert (order.document_type, order.error) == ("other", None)


@pytest.mark.parametrize(("quantity", "stated", "base"), [(500, "12.00", 100), (500, "0.12", 500)])
def test_a_price_is_for_one_unit(quantity, stated, base):
    xml = write_xml(Bill(lines=(Line("Screws", quantity, "0.12"),)))
    edit = (">0.12</cbc:PriceAmount>", f">{stated}</cbc:PriceAmount><cbc:BaseQuantity>{base}</cbc:BaseQuantity>")
    assert read(xml, edit).lines[0].unit_price == Decimal("0.12")


def test_a_charge_on_a_line_shows_in_its_price():
    charge = "<cac:AllowanceCharge><cbc:Amount>20.00</cbc:Amount></cac:AllowanceCharge><cac:Item>"
    xml = write_xml(Bill(lines=(Line("Screws", 10, "12.00"),)))
    assert read(xml, (">12.00<", ">10.00<"), ("<cac:Item>", charge)).lines[0].unit_price == 12


def test_charges_are_told_from_shipping_and_allowances():
    xml = write_xml(Bill(shipping=10))
    assert (read(xml, (">FC<", ">ABL<")).fees, read(xml, (">FC<", ">ABL<")).shipping) == (10, None)
    assert read(xml, (">true<", ">false<")).discount == 10


def test_headings_are_not_lines_but_free_goods_are():
    invoice = read(write_xml(Bill(lines=(Line("Spares", 0, 0), Line("Seal", 2, 5), Line("Sample", 1, 0)))))
    assert [line.description for line in invoice.lines] == ["Seal", "Sample"]


def test_tax_in_the_accounting_currency_is_passed_over():
    other = '<cac:TaxTotal><cbc:TaxAmount currencyID="SEK">640.00</cbc:TaxAmount></cac:TaxTotal><cac:TaxTotal>'
    assert read(write_xml(Bill()), ("<cac:TaxTotal>", other)).tax == 50


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("300.00</cbc:PayableAmount>", "900.00</cbc:PayableAmount>", "payable"),
        ("<cbc:Prepaid", "<cbc:TaxInclusiveAmount>9.00</cbc:TaxInclusiveAmount><cbc:Prepaid", "gross"),
        ('PayableAmount currencyID="GBP"', 'PayableAmount currencyID="USD"', "currency"),
        ("GBP", "UKP", "currency"),
        ("2026-03-17", "2026-02-30", "invoice_date"),
        ("<cbc:IssueDate>", "<cbc:ID>INV-2</cbc:ID><cbc:IssueDate>", "invoice_id"),
        ("Harrowgate Fasteners Ltd", "", "supplier_name"),
    ],
)
def test_contradictions_and_gaps_are_doubted(old, new, field):
    assert doubted(read(write_xml(Bill()), (old, new))) == [field]


@both_syntaxes
def test_another_buyer_and_our_own_invoice_are_named(syntax):
    other = "Ombersley Garden Centres Ltd"
    assert read(write_xml(Bill(buyer=other), syntax)).wrong_buyer == other
    assert read(write_xml(Bill(buyer=other, supplier=US.names[0]), syntax)).wrong_buyer == other
    assert read(write_xml(Bill(buyer=other, buyer_tax_id="GB 999 0099 02"), syntax)).wrong_buyer is None
    assert read(write_xml(Bill(buyer="LARKFIELD INSTRUMENTS LIMITED"), syntax)).wrong_buyer is None
    assert read(write_xml(Bill(buyer=other), syntax), buyer=Buyer()).wrong_buyer is None


def test_a_peppol_envelope_is_opened_if_it_holds_one_document():
    body = write_xml(Bill()).split(b"\n", 1)[1]
    envelope = b'<StandardBusinessDocument xmlns="urn:x"><StandardBusinessDocumentHeader/>%b</StandardBusinessDocument>'
    assert parse_einvoice(envelope % body, US).gross == 300
    assert "2 documents" in parse_einvoice(envelope % (body * 2), US).error


def test_zugferd_1_gives_what_its_successor_does():
    xml = write_xml(Bill(), "cii").decode()
    old = re.sub(r"(Applicable|Specified)(Header|Line)Trade", r"\1SupplyChainTrade", xml)
    old = re.sub(r"Settlement(Header|Line)Monetary", "SettlementMonetary", old)
    edits = [
        ("CrossIndustryInvoice", "CrossIndustryDocument"),
        (":ExchangedDocument>", ":HeaderExchangedDocument>"),
        (":SupplyChainTradeTransaction", ":SpecifiedSupplyChainTradeTransaction"),
        ("IssuerAssignedID", "ID"),
        ("RateApplicablePercent", "ApplicablePercent"),
    ]
    first, second = read(old.encode(), *edits), read(xml.encode())
    assert (first.gross, first.invoice_id, first.po_ids) == (300, "INV-1001", ("PO-4501",))
    assert (first.lines, first.taxes) == (second.lines, second.taxes)


def test_encoding_comments_and_a_large_attachment_change_nothing():
    xml = write_xml(Bill())
    assert parse_einvoice(xml.decode().replace("UTF-8", "UTF-16").encode("utf-16"), US).gross == 300
    assert read(xml, (">300.00<", ">3<!-- a remark -->00.00<")).gross == 300
    assert read(xml, ("<cac:TaxTotal>", f"<cbc:Note>{'A' * 10_100_000}</cbc:Note><cac:TaxTotal>")).gross == 300


def test_entities_are_never_resolved(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("private")
    doctype = f'?><!DOCTYPE Invoice [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    invoice = read(write_xml(Bill()), ("?>", doctype), ("INV-1001", "&x;"))
    assert "DOCTYPE" in invoice.error
    assert "private" not in repr(invoice)


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (b"", "damaged"),
        (write_xml(Bill())[:900], "damaged"),
        (b"<Invoice><ID>1</ID></Invoice>", "not an e-invoice"),
        (write_xml(Bill(number=None)), "no invoice number"),
        (re.sub(rb"<cbc:(TaxInclusive|Payable)Amount.*", b"", write_xml(Bill())), "no total"),
        (write_xml(Bill()).replace(b"300.00", b"300,00"), "TaxInclusiveAmount on line"),
        (write_xml(Bill()).replace(b"300.00", b"NaN"), "not a number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_names_its_cause(xml, cause):
    assert cause in parse_einvoice(xml, US).error


@given(st.sampled_from(["ubl", "cii"]), st.integers(0, 999), st.text("0123456789.,-+eE٣² ", max_size=30))
def test_any_value_anywhere_gives_the_true_total_or_a_hold(syntax, position, value):
    xml = write_xml(Bill(), syntax).decode()
    places = list(re.finditer(r">([^<\s][^<]*)<", xml))
    start, end = places[position % len(places)].span(1)
    invoice = parse_einvoice((xml[:start] + value + xml[end:]).encode(), US)
    assert invoice.error or invoice.doubts or invoice.gross == 300
