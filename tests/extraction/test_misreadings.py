"""Scans: slips in labels, lost spaces, and digits that the pixels leave open."""

from dataclasses import replace
from decimal import Decimal

import pytest

from invoice_assets.extraction.invoices import extract_invoices, rank_contents
from invoice_assets.model.invoice import Buyer, Invoice, InvoiceLine
from invoice_assets.model.pages import Reading
from invoice_assets.model.totals import check_totals
from tests.typeset import invoice_in, typeset

PAGE = """^Tern Ltd                              ^INVOICE
Leeds LS10 1AB                        Invoice Number:   55102
                                      Invoice Date:     14 May 2026
Description                 Qty       Unit Price        Amount
Spacer                       12           130.00      1,560.00
Washer                        5             8.00         40.00
                                      Subtotal        1,600.00
                                      VAT 20%           320.00
                                      Grand Total    £1,920.00
"""


def scanned(printed="", misread="", **alternatives):
    return invoice_in(PAGE.replace(printed, misread) if printed else PAGE, source="ocr", **alternatives)


def misled(page, number):
    """As if the networks were sure of this number."""
    reading = Reading((typeset(page),))
    (ranking,) = rank_contents(reading)
    chosen = [each for each in ranking.candidates if each.text == number and each.is_code][:1]
    return extract_invoices(reading, Buyer(), [ranking.favouring(chosen, "invoice_id", 30)])[0]


def is_sound(invoice):
    return not (invoice.doubts or invoice.error or check_totals(invoice).mismatch)


@pytest.mark.parametrize(
    ("printed", "misread"),
    [
        ("Invoice Number", "InvoiceNumber "),
        ("Invoice Number", "lnvoice Numbcr"),
        ("Grand Total", "GRAND T0TAL"),
        ("Subtotal", "Subtotai"),
        ("1,560.00", " 1,56000"),
        ("1,560.00", " 1,60.00"),
        ("320.00", "32O.00"),
    ],
)
def test_common_slips_change_nothing(printed, misread):
    invoice = scanned(printed, misread)
    assert is_sound(invoice)
    assert (invoice.invoice_id, invoice.tax, invoice.gross) == ("55102", 320, 1920)
    assert [line.amount for line in invoice.lines] == [1560, 40]


def test_arithmetic_chooses_among_the_readings_of_a_total():
    invoice = scanned("£1,920.00", "£1,820.00", alternatives={"£1,820.00": ["£1,620.00", "£1,920.00"]})
    assert is_sound(invoice)
    assert invoice.gross == 1920


def test_a_total_that_no_reading_mends_is_reported_as_printed():
    invoice = scanned("£1,920.00", "£1,820.00", alternatives={"£1,820.00": ["£1,620.00"]})
    assert invoice.gross == Decimal("1820.00")
    assert "1920.00" in check_totals(invoice).mismatch


def test_a_number_with_two_readings_is_in_doubt():
    assert [doubt.field for doubt in scanned(alternatives={"55102": ["55702"]}).doubts] == ["invoice_id"]


def test_a_quantity_read_as_a_letter_is_derived_and_says_so():
    invoice = scanned("Washer                        5", "Washer                        S")
    assert invoice.lines[1].quantity == 5
    assert "derived" in invoice.evidence["lines.2"].reason


@pytest.mark.parametrize("title", ["Invoice NB-1042", "Invoice ID-1042", "Facture FA-1042"])
def test_the_letters_of_a_number_are_not_taken_for_the_end_of_its_label(title):
    invoice = invoice_in(f"^Tern Ltd\n\n^{title}\n\nTotal  £10.00\n", source="ocr")
    assert invoice.invoice_id == title.split()[1]


def test_a_dollar_sign_read_as_a_five():
    page = PAGE.replace("Leeds LS10 1AB", "Reno, NV 89501").replace("£", "$").replace(" 320.00", "5320.00")
    invoice = invoice_in(page, source="ocr")
    assert is_sound(invoice)
    assert invoice.tax == 320


def test_a_number_that_is_printed_twice_and_read_in_two_ways_is_in_doubt():
    invoice = invoice_in(PAGE + "\nPayment slip\nInvoice Number:   551102\n", source="ocr")
    assert [doubt.field for doubt in invoice.doubts] == ["invoice_id"]


def test_dashes_after_the_captions_do_not_make_a_trusted_credit():
    text = PAGE.replace("        1,600.00", " : - 1,600.00").replace("           320.00", " : - 320.00")
    assert not is_sound(invoice_in(text.replace("    £1,920.00", " : - 1,920.00")))


def test_a_wrong_subtotal_is_not_passed_over_for_a_weight_or_the_sum_of_the_lines():
    text = PAGE.replace("1,600.00", "1,660.00\n" + " " * 38 + "Weight in kg    1,600.00")
    assert not is_sound(invoice_in(text))


def test_a_price_that_is_rounded_to_a_whole_peso_is_no_overcharge():
    line = InvoiceLine("A", "Cable", Decimal(7), Decimal(1428), Decimal(9999))
    invoice = Invoice(currency="CLP", gross=Decimal(9999), lines=(line,), has_all_lines=True)
    assert check_totals(invoice).mismatch is None
    assert check_totals(replace(invoice, currency="USD")).mismatch


def test_a_delivery_notes_number_is_not_trusted_over_the_one_that_is_called_the_invoices():
    invoice = misled(PAGE.replace("Invoice Date: ", "Delivery note:").replace("14 May 2026", "HK4872"), "HK4872")
    assert invoice.invoice_id == "HK4872"
    assert any("may be 55102" in doubt.reason for doubt in invoice.doubts)


def test_the_first_group_of_a_spaced_number_is_not_trusted():
    invoice = misled(PAGE.replace("55102", "2026 GI 918"), "2026")
    assert [doubt.reason for doubt in invoice.doubts] == ["2026 may be only the start of the number"]
