"""Several pages, several invoices, attachments, and PDFs that carry XML."""

from dataclasses import replace
from decimal import Decimal

import pytest

from invoice_assets.extraction.invoices import extract_invoices
from invoice_assets.model.invoice import Buyer
from invoice_assets.model.pages import Content, Reading
from tests.typeset import PAGE_BREAK, invoice_in, invoices_in, typeset

HEADER = "Description                 Qty       Price        Amount\n"
TERMS = "^Terms and conditions\nGoods remain ours until paid in full.\n"
DELIVERY_NOTE = "^Tern Ltd\n^Delivery note\nDescription        Qty\nSpacer              10\n"
UBL = b"""<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"
 xmlns:a="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
 xmlns:b="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
<b:ID>A-1</b:ID><b:IssueDate>2026-05-14</b:IssueDate><b:InvoiceTypeCode>380</b:InvoiceTypeCode>
<b:DocumentCurrencyCode>GBP</b:DocumentCurrencyCode>
<a:AccountingSupplierParty><a:Party><a:PartyName><b:Name>Tern Ltd</b:Name></a:PartyName></a:Party>
</a:AccountingSupplierParty>
<a:LegalMonetaryTotal><b:TaxExclusiveAmount currencyID="GBP">20.00</b:TaxExclusiveAmount>
<b:TaxInclusiveAmount currencyID="GBP">20.00</b:TaxInclusiveAmount>
<b:PayableAmount currencyID="GBP">20.00</b:PayableAmount></a:LegalMonetaryTotal></Invoice>"""


def page(number="A-1", quantity=10, title="Invoice", sign="£"):
    return f"""^Tern Ltd                               ^{title}
Leeds LS10 1AB                         Number: {number}
Bill to
Avon Ltd

{HEADER}Spacer                       {quantity}        2.00         {2 * quantity}.00
                                      Total        {sign}{2 * quantity}.00
"""


def parts(invoices):
    return [(invoice.part, invoice.invoice_id, invoice.first_page, invoice.last_page) for invoice in invoices]


def numbered(*contents):
    return Reading(tuple(replace(content, position=position) for position, content in enumerate(contents, 1)))


def attachments(*contents):
    return extract_invoices(numbered(*contents), Buyer())


def test_lines_continue_over_pages_without_headings_or_carried_sums():
    invoice = invoice_in(f"""^Tern Ltd                               ^Invoice A-1
{HEADER}Spacer                       10        2.00         20.00
Washer                        5        1.00          5.00
                            Carried forward         25.00
<footer>
Page 1 of 3
{PAGE_BREAK}Tern Ltd                                 Invoice A-1
{HEADER}                            Brought forward         25.00
Shim                          1        4.00          4.00
{PAGE_BREAK}Bolt                          2        3.00          6.00
                                      Total        £35.00
""")
    assert [line.description for line in invoice.lines] == ["Spacer", "Washer", "Shim", "Bolt"]
    assert (invoice.has_all_lines, invoice.gross, invoice.last_page) == (True, 35, 3)


def test_each_invoice_of_a_batch_is_a_part_with_its_own_pages():
    batch = PAGE_BREAK.join([page("A-1"), TERMS, page("A-2", 20)])
    assert parts(invoices_in(batch)) == [(1, "A-1", 1, 2), (2, "A-2", 3, 3)]


def test_copies_of_one_invoice_are_one_part():
    assert invoice_in(PAGE_BREAK.join([page()] * 4)).gross == 20


def test_a_stamp_on_a_copy_is_not_lost():
    assert invoice_in(PAGE_BREAK.join([page(), page() + "\n\n^PAID\n"])).payment_notice == "PAID"


def test_one_number_with_two_totals_is_never_one_sound_invoice():
    invoices = invoices_in(PAGE_BREAK.join([page(), page(quantity=30)]))
    assert [invoice.gross for invoice in invoices] == [20, 60] or invoices[0].doubts


def test_an_invoice_without_a_number_is_not_swallowed_by_the_one_before():
    first, second = invoices_in(PAGE_BREAK.join([page(), page("", 30)]))
    assert (first.error, second.gross, second.error) == (None, 60, "No invoice number was found")


def test_a_delivery_note_in_the_same_file_gives_no_part():
    assert parts(invoices_in(PAGE_BREAK.join([DELIVERY_NOTE, page()]))) == [(1, "A-1", 2, 2)]


def test_attachments_that_are_no_invoice_give_no_part_but_an_unreadable_one_does():
    found = attachments(typeset(TERMS), Content(error="The PDF is locked"), typeset(page(), first_page=2))
    assert parts(found) == [(1, None, -2, -2), (2, "A-1", 2, 2)]
    assert found[0].error == "The PDF is locked"


def test_an_invoice_attached_as_both_pdf_and_xml_is_one_part():
    assert len(attachments(typeset(page()), Content(xml=UBL))) == 1


def test_a_blank_document_is_an_error():
    assert invoice_in("\n").error == "The document is blank"


def test_xml_that_agrees_with_its_page_is_trusted_and_points_at_the_page():
    (invoice,) = attachments(replace(typeset(page()), xml=UBL))
    assert (invoice.gross, invoice.doubts, invoice.evidence["gross"].page) == (Decimal(20), (), 1)


@pytest.mark.parametrize(
    ("shown", "field"),
    [
        (page("A-2"), "invoice_id"),
        (page(quantity=11), "gross"),
        (page(sign="€"), "currency"),
        (page(title="Pro forma invoice"), "document_type"),
    ],
)
def test_xml_that_disagrees_with_its_page_is_in_doubt(shown, field):
    (invoice,) = attachments(replace(typeset(shown), xml=UBL))
    assert [doubt.field for doubt in invoice.doubts] == [field]


def test_attached_xml_that_is_no_invoice_is_ignored():
    (invoice,) = attachments(replace(typeset(page()), xml=b"<notes/>"))
    assert (invoice.invoice_id, invoice.error) == ("A-1", None)


def test_another_suppliers_letter_without_a_number_is_not_swallowed_either():
    letter = "^Oak Foods Ltd              ^Invoice\nHull HU1 2AB\n\nLunches      £12.00\nTotal        £12.00\n"
    assert [invoice.gross for invoice in invoices_in(PAGE_BREAK.join([page(), letter]))] == [20, 12]


@pytest.mark.parametrize(
    "later",
    [
        "^Terms of sale\nInvoice disputes must be raised in 14 days.\nLate fee       £40.00\nReminder       £5.00\n",
        "^Tern Ltd\nPayment slip\nInvoice number: A-1\nAmount due        £20.00\n",
        "^SPECIMEN\n" + page(),
        page() + "\nCustomer copy\n",
    ],
    ids=["terms", "a slip", "a specimen", "a copy"],
)
def test_what_follows_an_invoice_is_no_second_one(later):
    assert invoice_in(page() + PAGE_BREAK + later).gross == 20
