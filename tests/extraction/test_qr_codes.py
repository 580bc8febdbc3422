"""Each code is on an invoice for 1,200.00."""

import base64
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from invoice_assets.extraction.invoices import extract_invoices
from invoice_assets.model.invoice import Buyer
from invoice_assets.model.pages import Box, Code, Reading
from invoice_assets.values.payment_codes import parse_code
from tests.typeset import PAGE_BREAK, PLAIN_INVOICE, typeset

OURS, THEIRS = "DE89370400440532013000", "DE02120300000000202051"
SWISS, ITS_QR_IBAN, OTHER_QR_IBAN = "CH5800791123000889012", "CH4431999123000889012", "CH2231989000007611146"
EUROS = PLAIN_INVOICE.replace("£", "€")
BY_TRANSFER = f"{EUROS}IBAN {OURS}\n"
FRANCS = PLAIN_INVOICE.replace("    £", "CHF ") + f"IBAN {SWISS}\n"
RUPEES = PLAIN_INVOICE.replace("£", "₹").replace("Bill to", "GSTIN: 29AAGCB7383J1Z4\nBill to")
PLACE = Box(119, 421, 238, 842)


def epc(amount="EUR1200.00", account=OURS):
    return f"BCD\n002\n1\nSCT\n\nTern Engineering Ltd\n{account}\n{amount}".strip()


def swiss(amount="1200.00", currency="CHF", account=SWISS):
    creditor = ["S", "Tern Engineering AG", "Quai", "4", "2501", "Biel", "CH"]
    fields = ["SPC", "0200", "1", account, *creditor, *[""] * 7, amount, currency, *[""] * 7, "NON", "", "", "EPD"]
    return "\r\n".join(fields)


def gst(**changes):
    data = {"SellerGstin": "29AAGCB7383J1Z4", "DocNo": "T-2041", "DocTyp": "INV", "DocDt": "17/03/2026"}
    claims = json.dumps({"data": json.dumps(data | {"TotInvVal": 1200.0} | changes), "iss": "NIC"})
    return f"eyJhbGciOiJSUzI1NiJ9.{base64.urlsafe_b64encode(claims.encode()).decode().rstrip('=')}.c2ln"


def invoices_with(text, *codes):
    """The codes are on the last page."""
    *pages, last = (content := typeset(text)).pages
    last = replace(last, codes=tuple(Code(code, PLACE) for code in codes))
    return extract_invoices(Reading((replace(content, pages=(*pages, last)),)), Buyer())


def added_reasons(text, *codes):
    [plain], [coded] = invoices_with(text), invoices_with(text, *codes)
    return [doubt.reason for doubt in coded.doubts if doubt not in plain.doubts]


AGREEING = {
    "the total": (BY_TRANSFER, epc("EUR1200")),
    "no amount": (BY_TRANSFER, epc("")),
    "an open slip": (FRANCS, swiss("")),
    "a notice that is not to be paid": (FRANCS, swiss("0.00")),
    "rounding to five centimes": (FRANCS, swiss("1200.02")),
    "the payable": (f"{EUROS}{'':41}Deposit paid{'':18}200.00\n{'':41}Amount due{'':18}1,000.00\n", epc("EUR1000")),
    "a cash discount": (f"{BY_TRANSFER}2% discount if paid within 10 days\n", epc("EUR1176.00")),
    "a cash discount on the net": (f"{BY_TRANSFER}3 % Skonto bis 27.03.2026\n", epc("EUR1170.00")),
    "a discounted sum": (f"{BY_TRANSFER}If paid by 27 March, pay only €1,181.50\n", epc("EUR1181.50")),
    "instalments": (FRANCS, swiss("400.00"), swiss("400.00"), swiss("400.00")),
    "the whole or instalments": (FRANCS, swiss(), swiss("610.00"), swiss("610.00")),
    "a first instalment": (f"{FRANCS}Payable in three instalments\n", swiss("400.00")),
    "a slip for each currency": (FRANCS, swiss(), swiss("1290.00", "EUR")),
    "a QR-IBAN": (FRANCS, swiss(account=ITS_QR_IBAN)),
    "a domestic form": (f"{EUROS}BLZ 37040044 Kontonummer 532013000\n", epc()),
    "other codes": (BY_TRANSFER, "https://example.com/pay?amount=9", "BCD", "a.b.c", "WIFI:S:Tern;;"),
    "a registration": (RUPEES, gst(DocNo="t/2041", TotInvVal=1199.6)),
    "an export": (RUPEES.replace("₹", "€"), gst(TotInvVal=110400)),
}
CONTRADICTING = {
    f"pays into {THEIRS}, but the page gives {OURS}": (BY_TRANSFER, epc(account=THEIRS)),
    f"pays into {THEIRS}": (BY_TRANSFER, epc(), epc("", THEIRS)),
    f"pays into {OTHER_QR_IBAN}": (FRANCS, swiss(account=OTHER_QR_IBAN)),
    "asks for 2100.00, but the page gives 1200.00": (BY_TRANSFER, epc("EUR2100.00")),
    "asks for 1176.00": (BY_TRANSFER, epc("EUR1176.00")),
    "asks for 1140.00": (f"{BY_TRANSFER}2% discount if paid within 10 days\n", epc("EUR1140.00")),
    "asks for 120.00": (FRANCS, swiss("120.00")),
    "asks for 1300.00": (FRANCS, swiss(), swiss("1300.00")),
    "asks for 500.00": (FRANCS, swiss("500.00"), swiss("500.00")),
    "asks for 900.00": (f"{FRANCS}{PAGE_BREAK}Payment part\n", swiss("900.00")),
    "asks for EUR, but the page is in CHF": (FRANCS, swiss(currency="EUR")),
    "number as T-2047, but the page has T-2041": (RUPEES, gst(DocNo="T-2047")),
    "date as 2026-03-07": (RUPEES, gst(DocDt="07/03/2026")),
    "total as 120": (RUPEES, gst(TotInvVal=120)),
    "type as a credit note": (RUPEES, gst(DocTyp="CRN")),
    "GSTIN as 27AAPFU0939F1ZV": (RUPEES, gst(SellerGstin="27AAPFU0939F1ZV")),
}


@pytest.mark.parametrize("case", AGREEING)
def test_a_code_that_fits_the_page_holds_nothing(case):
    assert added_reasons(*AGREEING[case]) == []


@pytest.mark.parametrize("words", CONTRADICTING)
def test_a_code_that_contradicts_the_page_holds_it(words):
    [reason] = added_reasons(*CONTRADICTING[words])
    assert words in reason


def test_a_swapped_code_is_marked_and_both_accounts_are_kept():
    [invoice] = invoices_with(BY_TRANSFER, epc(account=THEIRS))
    assert invoice.evidence[invoice.doubts[-1].field].box == pytest.approx((0.2, 0.5, 0.4, 1))
    assert invoice.bank_accounts == (OURS, THEIRS)


@pytest.mark.parametrize("printed", ["", "IBAN DE89 3704 0044 0582 0130 00\n"])
def test_the_code_gives_an_account_that_is_missing_or_misread(printed):
    [invoice] = invoices_with(EUROS + printed, epc())
    assert invoice.bank_accounts == (OURS,)
    assert invoice.evidence["bank_accounts"].box
    assert added_reasons(EUROS + printed, epc()) == []


def test_a_code_speaks_only_for_the_invoice_that_it_is_on():
    first, second = invoices_with(EUROS + PAGE_BREAK + EUROS.replace("T-2041", "T-2042"), epc())
    assert (first.bank_accounts, second.bank_accounts) == ((), (OURS,))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from([epc(), swiss(), gst()]), st.integers(0, 250), st.integers(0, 9), st.text(max_size=5))
def test_a_spoilt_code_is_parsed_or_passed_over(code, start, length, text):
    stated = parse_code(code[:start] + text + code[start + length :])
    amount = getattr(stated, "amount", None)
    assert amount is None or (amount > 0 and stated.currency)


@pytest.mark.parametrize("changes", [{"DocDt": None}, {"DocDt": "31/02/2026"}, {"SellerGstin": 7}])
def test_a_token_that_is_no_registration_is_passed_over(changes):
    assert parse_code(gst(**changes)) is None
