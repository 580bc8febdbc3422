import pytest

from fixtures.drawing import LAYOUTS, draw_pdf
from invoice_assets.extraction.invoices import extract_invoices
from invoice_assets.model.invoice import Buyer
from invoice_assets.model.limits import ReadOptions
from invoice_assets.reading.document import read_document
from tests.typeset import PLAIN_INVOICE, invoice_in
from tests.volume import _bill

COMPANY = Buyer(("Avon Builders Ltd",), ("GB 222 3333 44",))


def page(
    letterhead="^Tern Ltd\n4 Mill Lane\nLeeds LS10 1AB", billed="Bill to:\nAvon Builders Ltd", total="£10.00", foot=""
):
    return f"{letterhead}\n\n\n{billed}\n\n\n^Invoice 1042\n\nTotal  {total}\n<footer>\n{foot}\n"


def test_the_company_is_never_the_supplier_even_when_it_is_the_only_name_in_the_heading():
    letter = page("", "Avon Builders Ltd\n9 Quay Street\nVAT No: GB 222 3333 44", foot="Tern Fixings")
    invoice = invoice_in(letter, COMPANY)
    assert (invoice.supplier_name, invoice.supplier_tax_id, invoice.wrong_buyer) == ("Tern Fixings", None, None)


def test_a_tax_id_in_the_buyers_block_is_not_the_suppliers_without_any_settings():
    invoice = invoice_in(page(billed="Bill to:\nAvon Ltd\nVAT No: GB 222 3333 44", foot="VAT No: GB 999 0055 22"))
    assert invoice.supplier_tax_id == "GB 999 0055 22"


@pytest.mark.parametrize(
    ("billed", "wrong_buyer"),
    [
        ("Bill to:\nAVON BUILDERS LIMITED", None),
        ("Bill to:\nAccounts Payable\nAvon Builders", None),
        ("Bill to:\nJo Marsh", None),
        ("Bill to:\nAvon Group Ltd\nVAT No: GB222333344", None),
        ("Bill to:\nOak Foods Ltd", "Oak Foods Ltd"),
        ("Bill to:\nOak Foods\nVAT No: GB 555 6666 77", "Oak Foods"),
        ("Bill to:                 Ship to:\nOak Foods Ltd            Avon Builders Ltd", "Oak Foods Ltd"),
        ("Oak Foods Ltd\n3 Dock Road", "Oak Foods Ltd"),
    ],
)
def test_only_another_company_is_clearly_the_wrong_buyer(billed, wrong_buyer):
    assert invoice_in(page(billed=billed), COMPANY).wrong_buyer == wrong_buyer


def test_the_companys_own_sales_invoice_names_its_customer():
    own = page("^Avon Builders Ltd\n9 Quay Street", "Bill to:\nJo Marsh")
    assert invoice_in(own, COMPANY).wrong_buyer == "Jo Marsh"


def test_without_settings_no_buyer_is_wrong():
    assert invoice_in(page(billed="Bill to:\nOak Foods Ltd")).wrong_buyer is None


def test_every_account_is_kept_and_one_with_wrong_check_digits_too():
    invoice = invoice_in(page(foot="IBAN GB82 WEST 1234 5698 7654 32 BIC WESTGB2L\nIBAN: DE00 3704 0044 0532 0130 00"))
    assert invoice.bank_accounts == ("GB82WEST12345698765432", "DE00370400440532013000")


def test_the_account_that_a_direct_debit_draws_on_is_the_buyers():
    assert invoice_in(page(foot="Will be debited from GB82 WEST 1234 5698 7654 32")).bank_accounts == ()


@pytest.mark.parametrize(
    ("address", "total", "currency"),
    [
        ("Dayton, OH 45402", "$10.00", "USD"),
        ("Toronto ON M5H 2M5", "$10.00", "CAD"),
        ("Tel +264 61 555 0101", "$10.00", "NAD"),
        ("ABN 51 824 753 556\nAll prices in USD", "$10.00", "USD"),
        ("Oslo, Norway", "kr 10,00", "NOK"),
        ("Dayton, OH 45402", "10.500 KWD", "KWD"),
        ("Santiago, Chile", "$ 498.729", "CLP"),
        ("R.U.T. 76.418.207-5", "$ 498.729", "CLP"),
        ("5 Elm Court, Salem OR", "$10.00", "USD"),
        ("Transport Nagar, Ahmedabad-382405", "Rs. 10.00", "INR"),
    ],
)
def test_a_shared_sign_is_settled_by_a_statement_or_the_suppliers_country(address, total, currency):
    invoice = invoice_in(page(f"^Tern Inc\n{address}", total=total))
    assert (invoice.currency, invoice.doubts) == (currency, ())


@pytest.mark.parametrize(
    ("address", "billed", "shown"),
    [("", "", None), ("Berlin, Germany", "", "USD"), ("", "Bill to:\nOak Inc\nDayton, OH 45402", "USD")],
)
def test_a_dollar_sign_that_the_supplier_does_not_settle_is_in_doubt(address, billed, shown):
    invoice = invoice_in(page(f"^Tern Inc\n{address}", billed, "$10.00"))
    assert (invoice.currency, [doubt.field for doubt in invoice.doubts]) == (shown, ["currency"])
    assert {"USD", "CAD", "AUD"} <= set(invoice.currency_candidates)


def test_a_page_that_names_no_currency_is_not_taken_for_euros_from_before_its_country_had_them():
    text = PLAIN_INVOICE.replace("4 Dock Road, Leeds LS10 1AB", "Ilica 40, Zagreb, Croatia  ").replace("£", " ")
    now, then = invoice_in(text), invoice_in(text.replace("2026", "2019"))
    assert (now.currency, now.doubts) == ("EUR", ())
    assert (then.currency, [doubt.field for doubt in then.doubts]) == ("HRK", ["currency"])


def test_a_sum_converted_for_the_tax_office_does_not_give_the_currency():
    text = PLAIN_INVOICE.replace("4 Dock Road, Leeds LS10 1AB", "Tirupur 641605, India      ").replace("£", " ")
    invoice = invoice_in(f"{text}Euro one thousand two hundred only\nTaxable value INR 97,440.00\n")
    assert "currency" in [doubt.field for doubt in invoice.doubts]


def test_a_tax_invoice_that_asks_for_no_payment_is_a_paid_invoice():
    invoice = invoice_in(f"{PLAIN_INVOICE}Please note that this invoice is not a demand for payment\n")
    assert invoice.document_type == "invoice"
    assert invoice.payment_notice


@pytest.mark.parametrize(
    ("words", "is_paid"),
    [
        ("^PAID", True),
        ("Paid with thanks", True),
        ("Status: Paid", True),
        ("Goods remain ours until paid in full", False),
        ("Please ignore this if already paid", False),
        ("Must be paid in full within 30 days", False),
        ("Amount paid  0.00", False),
        ("Carriage paid", False),
    ],
)
def test_words_that_say_it_is_paid(words, is_paid):
    assert (invoice_in(page(foot=words)).payment_notice is not None) == is_paid


def test_a_total_with_more_decimals_than_its_currency_is_read_as_thousands():
    page = """^Andina SpA
Santiago, Chile

^Factura N° 1042
Descripción          Cantidad       Precio         Total
Cable                    2.50     $ 40.000     $ 100.000
Tubo                     1.25      $ 8.000      $ 10.000
                                  Neto         $ 110.000
                                  IVA 19%       $ 20.900
                                  Total        $ 130.900
"""
    invoice = invoice_in(page)
    assert (invoice.currency, invoice.gross, invoice.doubts) == ("CLP", 130_900, ())


def test_the_first_word_of_a_name_is_kept():
    data = draw_pdf(_bill(36605), sorted(LAYOUTS)[205 % len(LAYOUTS)])
    (invoice,) = extract_invoices(read_document(data, ReadOptions()), Buyer())
    assert invoice.supplier_name == "Kestrel Bearings Ltd"


def test_a_slogan_in_place_of_the_letterhead_is_not_trusted_over_the_company_at_the_foot():
    text = PLAIN_INVOICE.replace("Tern Engineering Ltd", "Built To Last Longer") + "<footer>\nTern Engineering Ltd\n"
    invoice = invoice_in(text)
    assert invoice.supplier_name == "Tern Engineering Ltd" or [doubt.field for doubt in invoice.doubts] == [
        "supplier_name"
    ]


def test_an_american_looking_telephone_number_does_not_make_dollars_of_a_spanish_pages_pesos():
    text = (
        "^Arriba Hermanos\nFax: 1-212-637-8966\n\n^Factura 9323\nFecha: 3 de marzo de 2022\n\nTotal a pagar  $87.70\n"
    )
    assert "currency" in [doubt.field for doubt in invoice_in(text).doubts]
