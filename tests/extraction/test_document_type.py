import pytest

from tests.typeset import PLAIN_INVOICE, invoice_in


def document(title, total="Total  £10.00", remark=""):
    return invoice_in(f"^Tern Ltd\nLeeds LS10 1AB\n\n{title}\nNo. 1042\n\nSpacers  £10.00\n{total}\n\n{remark}\n")


@pytest.mark.parametrize(
    "title",
    [
        *("Credit Note", "CREDIT MEMO", "^CREDIT", "Tax Adjustment Note", "Gutschrift", "Stornorechnung", "Avoir"),
        *("Nota de crédito", "Nota di credito", "Creditnota", "Faktura korygująca", "Dobropis", "Hyvityslasku"),
    ],
)
def test_a_credit_note_is_negative_though_printed_without_signs(title):
    invoice = document(title)
    assert (invoice.document_type, invoice.gross, invoice.doubts) == ("credit_note", -10, ())


@pytest.mark.parametrize(
    "title",
    [
        *("Statement of Account", "Quotation", "Pro-forma Invoice", "Invoice (pro forma)", "^Purchase Order"),
        *("^Delivery Note", "Reminder for invoice 1042", "Angebot", "Devis", "Offerte", "Zálohová faktura"),
    ],
)
def test_what_is_no_invoice(title):
    assert document(title).document_type == "other"


@pytest.mark.parametrize("title", ["Tax Invoice", "R E C H N U N G", "Delivery Note / Invoice"])
def test_what_is_one(title):
    invoice = document(title, remark="Payment method:  Credit")
    assert (invoice.document_type, invoice.gross, invoice.doubts) == ("invoice", 10, ())


@pytest.mark.parametrize(
    "invoice",
    [
        {"title": ""},
        {"title": "Credit Invoice"},
        {"title": "Invoice", "remark": "^CANCELLED"},
        {"title": "Invoice", "total": "Total refund  £10.00"},
        {"title": "", "remark": "We will send our invoice when the work is done."},
    ],
)
def test_a_type_that_the_page_leaves_open_is_in_doubt(invoice):
    assert "document_type" in [doubt.field for doubt in document(**invoice).doubts]


def test_a_quotation_on_an_invoice_form_is_no_invoice():
    assert invoice_in(PLAIN_INVOICE.replace("^Invoice", "^QUOTATION")).document_type == "other"
