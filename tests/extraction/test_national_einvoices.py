"""Each e-invoice starts as two lines of 125.00, with 57.50 of tax: 307.50 in all."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixtures.bill import Bill
from fixtures.drawing import draw_pdf
from fixtures.electronic import embed_xml, write_xml
from fixtures.wrappings import write_zip
from invoice_assets.extraction.einvoice import parse_einvoices
from invoice_assets.extraction.einvoice.syntax import TERMS, syntaxes
from invoice_assets.model.totals import check_totals
from tests.extraction.test_accounting import asides, drawn, mailed, rows_of
from tests.extraction.test_einvoice import US, doubted, read
from tests.extraction.test_einvoice_payment import IBAN, elements
from tests.extraction.test_parts import page, parts
from tests.publishing.test_bill_lines import rows

BILL = Bill(tax_rate=23)
NATIONAL = ["fatturapa", "ksef", "facturae", "cfdi", "nfe", "isdoc"]
ITEMS = [("item", 12500, 23, 2875)] * 2


def stated(syntax, *edits, code=None, **changes):
    return read(write_xml(replace(BILL, **changes), syntax, code), *edits)


def before(tag, *additions):
    return f"<{tag}>", "".join(additions) + f"<{tag}>"


def becomes(tag, old, new):
    return f"<{tag}>{old}<", f"<{tag}>{new}<"


def clear(invoice):
    assert (invoice.error, invoice.doubts, check_totals(invoice).mismatch) == (None, (), None)
    return invoice


def test_a_table_has_only_known_terms():
    assert [set(syntax.terms) - set(TERMS) for syntax in syntaxes()] == [set()] * 9


@pytest.mark.parametrize("syntax", NATIONAL)
def test_every_format_gives_the_same_bill(syntax):
    invoice = clear(stated(syntax))
    assert (invoice.supplier_name, invoice.supplier_tax_id) == ("Harrowgate Fasteners Ltd", "GB123456782")
    assert (invoice.document_type, invoice.invoice_id, invoice.invoice_date) == (
        "invoice",
        "INV-1001",
        date(2026, 3, 17),
    )
    assert (invoice.subtotal, invoice.tax, invoice.payable) == (250, Decimal("57.50"), Decimal("307.50"))
    assert [(line.item_code, line.quantity, line.unit_price) for line in invoice.lines][1] == ("SB-20", 25, 5)
    assert (invoice.payment_method, invoice.payment_notice, invoice.wrong_buyer) == ("transfer", None, None)
    assert invoice.currency == ("BRL" if syntax == "nfe" else "GBP")
    assert (invoice.due_date, invoice.po_ids) == ((None, ()) if syntax == "cfdi" else (date(2026, 4, 16), ("PO-4501",)))
    assert invoice.bank_accounts == (() if syntax in ("cfdi", "nfe") else (IBAN,))
    assert rows(invoice) == ITEMS
    assert stated(syntax, buyer="Oak Foods Ltd").wrong_buyer == "Oak Foods Ltd"


@pytest.mark.parametrize("syntax", [syntax for syntax in NATIONAL if syntax != "nfe"])
def test_a_credit_note_takes_its_sign_once(syntax):
    invoice = clear(stated(syntax, kind="credit_note", cites="INV-9"))
    assert (invoice.document_type, invoice.payable, invoice.cited_invoice_id) == ("credit_note", -307.5, "INV-9")
    assert rows(invoice) == [("item", -12500, 23, -2875)] * 2


@pytest.mark.parametrize(("syntax", "code"), [("cfdi", "P"), ("cfdi", "N"), ("cfdi", "T"), ("isdoc", "4")])
def test_payments_payslips_and_requests_are_no_invoices(syntax, code):
    assert stated(syntax, code=code).document_type == "other"


def kwota(kind):
    return before("Platnosc", elements(f"Rozliczenie/{kind}/Kwota", "20.00"))


HELD = {
    "self-billed": ("fatturapa", "document_type", becomes("TipoDocumento", "TD01", "TD17")),
    "withholding that the payment ignores": (
        "fatturapa",
        "payable",
        before("ImportoTotaleDocumento", elements("DatiRitenuta/ImportoRitenuta", "50.00")),
    ),
    "samofakturowanie": ("ksef", "document_type", becomes("P_17", 2, 1)),
    "a correction upwards": ("ksef", "document_type", becomes("RodzajFaktury", "VAT", "KOR")),
    "a charge after the total": ("ksef", "payable", kwota("Obciazenia")),
    "a deduction after the total": ("ksef", "payable", kwota("Odliczenia")),
    "nothing to pay": ("ksef", "payable", before("Platnosc", elements("Rozliczenie/DoZaplaty", "0"))),
    "a corrective upwards": ("facturae", "document_type", becomes("InvoiceClass", "OO", "OR")),
    "a subsidy": ("facturae", "payable", becomes("TotalExecutableAmount", "307.50", "200.00")),
    "disbursements": ("facturae", "payable", before("InvoiceTotal", elements("TotalReimbursableExpenses", "40.00"))),
    "a test": ("nfe", "document_type", becomes("tpAmb", 1, 2)),
    "denied": ("nfe", "document_type", becomes("cStat", 100, 302)),
    "an entry": ("nfe", "document_type", becomes("tpNF", 1, 0)),
    "a return": ("nfe", "document_type", becomes("finNFe", 1, 4)),
    "a gift": ("nfe", "payable", becomes("tPag", 18, 90)),
    "a foreign currency": (
        "isdoc",
        "currency",
        before("AccountingSupplierParty", elements("ForeignCurrencyCode", "EUR")),
    ),
}


@pytest.mark.parametrize("case", HELD)
def test_what_cannot_be_sure_is_held(case):
    syntax, field, edit = HELD[case]
    assert doubted(stated(syntax, edit)) == [field]


@pytest.mark.parametrize(
    ("syntax", "edit", "payable"),
    [
        ("ksef", before("FormaPlatnosci", elements("Zaplacono", "1")), 0),
        ("ksef", before("FormaPlatnosci", elements("ZaplataCzesciowa/KwotaZaplatyCzesciowej", "100") * 2), 107.5),
        ("ksef", becomes("RodzajFaktury", "VAT", "ZAL"), 307.5),
        ("cfdi", ("PPD", "PUE"), 307.5),
        ("isdoc", becomes("DocumentType", 1, 5), 307.5),
        ("fatturapa", ("MP05", "MP22"), 307.5),
    ],
)
def test_a_payment_already_made_is_noticed(syntax, edit, payable):
    invoice = clear(stated(syntax, edit))
    assert (invoice.payable, bool(invoice.payment_notice)) == (payable, True)


def italian(total, due, *additions, edits=()):
    totals = becomes("ImportoTotaleDocumento", "307.50", total), becomes("ImportoPagamento", "307.50", due)
    return clear(stated("fatturapa", *totals, before("ImportoTotaleDocumento", *additions), *edits))


STAMP = elements("DatiBollo/ImportoBollo", "2.00")


@pytest.mark.parametrize("total", ["321.80", "271.80"])
def test_a_professionals_fee_note_with_pension_fund_stamp_duty_and_withholding(total):
    """The total may be given before or after what is withheld."""
    fund = elements("DatiCassaPrevidenziale/ImportoContributoCassa", "10.00")
    edits = becomes("ImponibileImporto", "250.00", "260.00"), becomes("Imposta", "57.50", "59.80")
    invoice = italian(total, "271.80", elements("DatiRitenuta/ImportoRitenuta", "25.00") * 2, STAMP, fund, edits=edits)
    assert (invoice.gross, invoice.payable) == (Decimal(total), Decimal("271.80"))
    assert rows(invoice) == [*ITEMS, ("fee", 1000, 23, 230), ("fee", 200, 0, 0)]


def test_stamp_duty_that_the_seller_bears_is_no_charge():
    assert rows(italian("307.50", "307.50", STAMP)) == ITEMS


def test_split_payment_leaves_the_tax_with_the_buyer():
    split = ("</Imposta>", "</Imposta>" + elements("EsigibilitaIVA", "S"))
    assert italian("307.50", "250.00", edits=[split]).payable == 250


def test_rounding_and_a_discount_on_the_total():
    assert italian("307.00", "307.00", elements("Arrotondamento", "-0.50")).payable == 307
    discount = elements("ScontoMaggiorazione", elements("Tipo", "SC") + elements("Importo", "7.50"))
    assert [row[:2] for row in rows(italian("300.00", "300.00", discount))][2:] == [("discount", -750)]


def test_a_missing_total_and_due_date_are_worked_out():
    terms = elements("DataRiferimentoTerminiPagamento", "2026-03-31") + elements("GiorniTerminiPagamento", "30")
    edits = (elements("ImportoTotaleDocumento", "307.50"), ""), (elements("DataScadenzaPagamento", "2026-04-16"), terms)
    invoice = clear(stated("fatturapa", *edits))
    assert (invoice.gross, invoice.due_date) == (307.5, date(2026, 4, 30))


def test_a_collection_has_no_account_to_pay_and_lines_name_their_orders():
    order = elements("RiferimentoNumeroLinea", "2") + elements("NumItem", "7")
    invoice = clear(stated("fatturapa", ("MP05", "MP12"), before("IdDocumento", order)))
    assert (invoice.payment_method, invoice.bank_accounts) == ("direct_debit", ())
    assert [(line.po_id, line.po_line) for line in invoice.lines] == [(None, None), ("PO-4501", "7")]


@pytest.mark.parametrize("tax", [elements("Aliquota", "22.00"), elements("Imposta", "11.00")])
def test_a_simplified_invoices_lines_include_their_tax(tax):
    line = elements("DatiBeniServizi", elements("Importo", "61.00") + elements("DatiIVA", tax))
    xml = re.sub(r"(?s)<DatiBeniServizi>.*</DatiPagamento>", line * 2, write_xml(BILL, "fatturapa", "TD07").decode())
    edits = (
        ("p:FatturaElettronica", "p:FatturaElettronicaSemplificata"),
        (elements("ImportoTotaleDocumento", "307.50"), ""),
    )
    invoice = clear(read(xml.encode(), *edits))
    assert (invoice.gross, rows(invoice)) == (122, [("item", 5000, 22, 1100)] * 2)


def lot(syntax, tag, *numbers):
    xml = write_xml(BILL, syntax).decode()
    one = re.search(f"(?s)<{tag}>.*</{tag}>", xml)[0]
    return xml.replace(one, "".join(one.replace("INV-1001", number) for number in numbers)).encode()


@pytest.mark.parametrize(("syntax", "tag"), [("fatturapa", "FatturaElettronicaBody"), ("facturae", "Invoice")])
def test_each_invoice_of_a_lot_has_its_own_row_and_range(syntax, tag):
    found = rows_of(lot(syntax, tag, "A", "B", "C"))
    assert parts(found) == [(1, "A", -1, -1), (2, "B", -100_001, -100_001), (3, "C", -200_001, -200_001)]
    spoilt = lot(syntax, tag, "A", "B").replace(b">5.00<", b">5,00<", 1)
    assert [invoice.error is None for invoice in parse_einvoices(spoilt, US)] == [False, True]


def test_a_polish_correction_gives_the_lines_before_and_after():
    was = elements("FaWiersz", "<P_8B>25</P_8B><P_11>400.00</P_11><P_12>23</P_12><StanPrzed>1</StanPrzed>")
    totals = [
        becomes("P_13_1", "250.00", "-150"),
        becomes("P_14_1", "57.50", "-34.5"),
        becomes("P_15", "307.50", "-184.5"),
    ]
    invoice = clear(stated("ksef", before("Platnosc", was), *totals, code="KOR"))
    assert (invoice.document_type, rows(invoice)) == ("credit_note", [*ITEMS, ("item", -40000, 23, -9200)])


def test_a_polish_final_invoice_takes_off_its_advances():
    totals = [
        becomes("P_13_1", "250.00", "150"),
        becomes("P_14_1", "57.50", "34.5"),
        becomes("P_15", "307.50", "184.5"),
    ]
    invoice = clear(
        stated("ksef", before("Platnosc", elements("FakturaZaliczkowa/NrKSeFZN", "1")), *totals, code="ROZ")
    )
    assert rows(invoice) == [*ITEMS, ("discount", -10000, 23, -2300)]


def test_polish_gross_prices_exempt_lines_and_a_factor():
    exempt = before("Platnosc", "<FaWiersz><P_11A>40.00</P_11A><P_12>zw</P_12></FaWiersz>")
    factor = before(
        "Fa", elements("Podmiot3", elements("DaneIdentyfikacyjne/Nazwa", "Faktor SA") + elements("Rola", "1"))
    )
    edits = ("<P_11>125.00</P_11>", "<P_11A>153.75</P_11A>"), ("<P_15>307.50", "<P_13_7>40.00</P_13_7><P_15>347.50")
    invoice = clear(stated("ksef", exempt, factor, *edits, ("2025/06/25/13775", "2023/06/29/12648")))
    assert (invoice.payee, rows(invoice)) == ("Faktor SA", [*ITEMS, ("item", 4000, 0, 0)])


def test_spanish_withholding_retention_and_payments_on_account():
    after = elements("AmountsWithheld/WithholdingAmount", "10.00") + elements("TotalPaymentsOnAccount", "60.00")
    totals = becomes("InvoiceTotal", "307.50", "270.00"), becomes("TotalExecutableAmount", "307.50", "200.00")
    series = before("InvoiceDocumentType", elements("InvoiceSeriesCode", "A"))
    edits = becomes("TotalTaxesWithheld", "0.00", "37.50"), before("TotalExecutableAmount", after)
    invoice = clear(stated("facturae", *totals, *edits, series))
    assert (invoice.withholding, invoice.deductions, invoice.prepaid, invoice.payable) == (37.5, 10, 60, 200)
    assert (invoice.invoice_id, rows(invoice)) == ("A-INV-1001", ITEMS)


@pytest.mark.parametrize(
    ("syntax", "edit"),
    [("facturae", becomes("CorrectionMethod", "02", "01")), ("cfdi", ('Relacion="01', 'Relacion="04'))],
)
def test_a_replacement_says_so(syntax, edit):
    invoice = clear(stated(syntax, edit, cites="INV-9"))
    assert (bool(invoice.replacement_notice), invoice.cited_invoice_id) == (True, "INV-9")


def test_cfdi_3_3_with_withholding_a_local_tax_an_untaxed_line_and_no_folio():
    lodging = '<TrasladosLocales TasadeTraslado="3" Importe="7.50"/>'
    local = f'<ImpuestosLocales TotaldeTraslados="7.50">{lodging}</ImpuestosLocales>'
    edits = [
        *(("cfd/4", "cfd/3"), ('"4.0" Folio="INV-1001"', '"3.3" Serie="A"'), ('Base="250.00" ', "")),
        ("TotalImpuestosTrasladados", 'TotalImpuestosRetenidos="25.00" TotalImpuestosTrasladados'),
        *(("<TimbreFiscalDigital", f"{local}<TimbreFiscalDigital"), ('Total="307.50"', 'Total="290.00"')),
    ]
    invoice = clear(stated("cfdi", *edits))
    assert (invoice.invoice_id[:8], invoice.tax, invoice.withholding, invoice.payable) == ("5FB2822E", 65, 25, 290)
    assert (invoice.taxes[0].base, rows(invoice)) == (250, [("item", 12500, 26, 3250)] * 2)


@pytest.mark.parametrize(("total", "discount"), [("317.50", None), ("305.50", 12)])
def test_brazilian_freight_line_discounts_and_relief_that_may_be_passed_on(total, discount):
    edits = [
        *(becomes("vFrete", "0.00", "20.00"), becomes("vDesc", "0.00", "10.00"), ("307.50", total)),
        *(before("indTot", elements("vDesc", "5.00")), becomes("vICMSDeson", "0.00", "12.00")),
    ]
    invoice = clear(stated("nfe", *edits))
    assert (invoice.payable, invoice.discount) == (Decimal(total), discount)
    assert [row[:2] for row in rows(invoice)][:3] == [("item", 12000), ("item", 12000), ("shipping", 2000)]


def test_czech_deposits_rounding_and_a_domestic_account():
    edits = [
        *(becomes("AlreadyClaimedTaxInclusiveAmount", 0, 100), becomes("PaidDepositsAmount", 0, 50), (IBAN, "")),
        *(becomes("PayableRoundingAmount", 0, "0.50"), becomes("PayableAmount", "307.50", 158)),
    ]
    invoice = clear(stated("isdoc", *edits))
    assert (invoice.prepaid, invoice.payable, invoice.bank_accounts) == (150, 158, ("19-2000145399/0800",))
    assert [(line.po_id, line.po_line) for line in invoice.lines] == [("PO-4501", "1"), ("PO-4501", "2")]


def test_an_isdocx_and_an_isdoc_pdf_are_one_invoice_each():
    names = elements("SupplementsList/Supplement/Filename", "old\\hotel.pdf")
    xml = write_xml(BILL, "isdoc").replace(b"</Invoice>", names.encode() + b"</Invoice>")
    manifest = (
        b'<manifest xmlns="http://isdoc.cz/namespace/2013/manifest"><maindocument filename="a.isdoc"/></manifest>'
    )
    (invoice,) = rows_of(write_zip({"manifest.xml": manifest, "a.isdoc": xml, "old/hotel.pdf": drawn(page())}))
    assert (invoice.gross, len(asides(invoice))) == (307.5, 2)
    (hybrid,) = rows_of(embed_xml(drawn(page()), xml, "invoice.isdoc"))
    assert (hybrid.gross, hybrid.first_page, "gross" in doubted(hybrid)) == (307.5, 1, True)


def test_a_clean_page_beside_the_xml_does_not_lift_its_hold():
    (invoice,) = mailed(("a.pdf", draw_pdf(BILL)), ("a.xml", write_xml(BILL, "fatturapa", "TD17")))
    assert (invoice.first_page, doubted(invoice)) == (1, ["document_type"])


def test_the_exchanges_metadata_is_set_aside():
    (invoice,) = mailed(
        ("a.xml", write_xml(BILL, "fatturapa")), ("a_MT_001.xml", b"<FileMetadati><a>1</a></FileMetadati>")
    )
    assert asides(invoice)[0] == (-2, -2, "Attachment a_MT_001.xml: no invoice")


@given(st.sampled_from(NATIONAL), st.integers(0, 999), st.text("0123456789.,-+eE٣² ", max_size=30))
def test_any_value_anywhere_gives_the_true_amount_to_pay_or_a_hold(syntax, position, value):
    xml = write_xml(BILL, syntax).decode()
    places = list(re.finditer(r'(?<=>)[^<\s][^<]*(?=<)|(?<==")[^"]*', xml))
    start, end = places[position % len(places)].span()
    (invoice,) = parse_einvoices((xml[:start] + value + xml[end:]).encode(), US)
    is_held = invoice.error or invoice.doubts or invoice.payment_notice or check_totals(invoice).mismatch
    assert is_held or invoice.document_type == "other" or abs(invoice.payable) == 307.5
