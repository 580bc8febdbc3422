"""Payment QR codes as a second witness. One that contradicts its invoice holds it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from invoice_assets.extraction.layout.geometry import page_fractions
from invoice_assets.extraction.layout.phrases import concepts_in
from invoice_assets.extraction.layout.vocabulary import vocabulary
from invoice_assets.model.invoice import Doubt, Evidence, Invoice, SetAside
from invoice_assets.model.pages import Page
from invoice_assets.model.totals import TOLERANCE
from invoice_assets.model.wording import printable
from invoice_assets.values.accounts import is_iban, is_same_account, is_valid_iban
from invoice_assets.values.payment_codes import Registration, Transfer, parse_code
from invoice_assets.values.printed_numbers import find_numbers
from invoice_assets.values.text import label_key, squeezed

CODE = "qr_code"
"""The name of the code's evidence, and the field of a doubt that no correction of the page can settle."""
QR_IBAN = re.compile(r"(?:CH|LI)\d\d3[01]\d{3}(\w{12})")
GSTIN_LENGTH = 15
MOST_MISREAD = 2
MOST_DISCOUNT = Decimal("0.1")
MOST_INSTALMENTS = 12
INSTALMENT = re.compile(
    r"instal+ment|\b\d\. ?rate\b|\braten(?:zahl|plan|\b)|\bteil(?:zahlung|betrag)|mensualit|\b\d\S? rata\b", re.I
)


def with_qr_codes(invoice: Invoice, pages: Sequence[Page]) -> Invoice:
    """`pages` are those of the whole file."""
    if invoice.document_type in (None, "other") or not any(page.codes for page in pages):
        return invoice
    pages = _own_pages(invoice, pages)
    codes = [
        (stated, Evidence(page.view.number, page_fractions(code.box, page.view), "", "A payment QR code"))
        for page in pages
        for code in page.codes
        if (stated := parse_code(code.text))
    ]
    transfers = [stated for stated, _ in codes if isinstance(stated, Transfer)]
    texts = [line.text for page in pages for line in page.lines]
    doubts: dict[Doubt, Evidence] = {}
    for stated, place in codes:
        if isinstance(stated, Transfer):
            found = [*_account_doubts(invoice, stated), *_amount_doubts(invoice, stated, transfers, texts)]
        else:
            found = list(_registration_doubts(invoice, stated))
        doubts |= dict.fromkeys(found, place)
    for stated, place in codes:
        invoice = _with_account(invoice, stated.account, place) if isinstance(stated, Transfer) else invoice
    places = [place for doubt, place in doubts.items() if doubt.field == CODE] or list(doubts.values())
    evidence = invoice.evidence | ({CODE: places[0]} if places else {})
    return replace(invoice, doubts=(*invoice.doubts, *doubts), evidence=evidence)


def _own_pages(invoice: Invoice, pages: Sequence[Page]) -> list[Page]:
    """A payment slip on a sheet of its own is set aside, and counts. A specimen's code is no demand."""
    spans: list[Invoice | SetAside] = [
        invoice,
        *(aside for aside in invoice.set_aside if "specimen, or" not in aside.reason),
    ]
    return [page for page in pages if any(span.first_page <= page.view.number <= span.last_page for span in spans)]


def _account_doubts(invoice: Invoice, transfer: Transfer) -> Iterator[Doubt]:
    printed, account = invoice.bank_accounts, transfer.account
    if printed and not any(_is_account(each, account) or _is_misread(each, account) for each in printed):
        yield Doubt(CODE, f"The QR code pays into {account}, but the page gives {', '.join(printed)}")


def _with_account(invoice: Invoice, account: str, place: Evidence) -> Invoice:
    """So that it is compared with the supplier's. The code has error correction, so it mends a misread IBAN."""
    accounts = [account if _is_misread(each, account) else each for each in invoice.bank_accounts]
    accounts += [] if any(_is_account(each, account) for each in accounts) else [account]
    evidence = {"bank_accounts": replace(place, text=account)} | invoice.evidence
    return replace(invoice, bank_accounts=tuple(dict.fromkeys(accounts)), evidence=evidence)


def _is_account(printed: str, account: str) -> bool:
    """A QR-IBAN is the ordinary IBAN with another number for the same bank."""
    twin = QR_IBAN.fullmatch(account)
    return is_same_account(printed, account) or bool(twin and printed[:2] == account[:2] and printed[9:] == twin[1])


def _is_misread(printed: str, account: str) -> bool:
    from rapidfuzz.distance import Levenshtein  # slow to import

    is_broken = printed[:2] == account[:2] and not is_valid_iban(printed) and is_iban(account)
    return is_broken and is_valid_iban(account) and Levenshtein.distance(printed, account) <= MOST_MISREAD


def _amount_doubts(invoice: Invoice, transfer: Transfer, slips: list[Transfer], texts: list[str]) -> Iterator[Doubt]:
    """`slips` are all its codes: there may be one for each instalment or currency, or with a discount and without."""
    alike = [slip.amount for slip in slips if slip.currency == invoice.currency]
    if transfer.currency and invoice.currency and transfer.currency != invoice.currency:
        if not alike:
            yield Doubt(CODE, f"The QR code asks for {transfer.currency}, but the page is in {invoice.currency}")
        return
    amount, totals = transfer.amount, _totals(invoice)
    if amount is None or not totals or _is_among(amount, totals):
        return
    amounts = [each for each in alike if each]
    has_whole = any(_is_among(each, totals) for each in (*amounts, sum(amounts), sum(set(amounts))))
    if not any(
        has_whole or _is_discounted(amount, total, invoice, texts) or _is_instalment(amount, total, texts)
        for total in totals
        if total > amount
    ):
        yield Doubt("gross", f"The QR code asks for {amount}, but the page gives {totals[0]} to pay")


def _totals(invoice: Invoice) -> list[Decimal]:
    totals = (invoice.payable, invoice.gross, invoice.amount_due)
    return [] if invoice.gross is None else [abs(total) for total in totals if total is not None]


def _is_among(amount: Decimal | int, others: Sequence[Decimal], tolerance: Decimal = TOLERANCE) -> bool:
    return any(abs(amount - other) < tolerance for other in others)


def _is_discounted(amount: Decimal, total: Decimal, invoice: Invoice, texts: list[str]) -> bool:
    """By a rate or a sum that is printed where a cash discount is offered, or to a sum that is printed there."""
    if total - amount > MOST_DISCOUNT * total + TOLERANCE:
        return False
    languages = vocabulary().languages
    offers = [index for index, text in enumerate(texts) if "cash_discount" in concepts_in(text, languages)]
    near = [text for index in offers for text in texts[max(0, index - 1) : index + 3]]
    numbers = [number for text in near for number in find_numbers(text, None)]
    bases = (total, abs(invoice.subtotal or total))
    sums = [abs(number.value) for number in numbers if number.decimals == 2 and not number.is_percent]
    shares = [base * abs(number.value) / 100 for number in numbers if number.is_percent for base in bases]
    return _is_among(total - amount, sums + shares) or _is_among(amount, sums)


def _is_instalment(amount: Decimal, total: Decimal, texts: list[str]) -> bool:
    """The first of several, whose slips are sent later: an even share, or a sum beside the word."""
    near = [text for index, each in enumerate(texts) if INSTALMENT.search(each) for text in texts[index : index + 3]]
    sums = [number.value for text in near for number in find_numbers(text, None)]
    return bool(near) and _is_among(amount, sums + [total / count for count in range(2, MOST_INSTALMENTS + 1)])


def _registration_doubts(invoice: Invoice, stated: Registration) -> Iterator[Doubt]:
    def doubt(field: str, name: str, coded: object, printed: object) -> Doubt:
        return Doubt(field, f"The GST QR code gives the {name} as {printable(str(coded))}, but the page has {printed}")

    # The portal refuses a number that starts with a zero, so sellers leave it out there.
    if invoice.invoice_id and squeezed(invoice.invoice_id).lstrip("0") != squeezed(stated.number).lstrip("0"):
        yield doubt("invoice_id", "number", stated.number, invoice.invoice_id)
    if invoice.invoice_date not in (None, stated.day):
        yield doubt("invoice_date", "date", stated.day, invoice.invoice_date)
    if stated.is_credit_note != (invoice.document_type == "credit_note"):
        kinds = ("a credit note", "an invoice")
        yield doubt("document_type", "type", *(kinds if stated.is_credit_note else kinds[::-1]))
    gstin = squeezed(invoice.supplier_tax_id or "")
    if len(gstin) == GSTIN_LENGTH and label_key(gstin) != label_key(stated.seller_gstin):
        yield doubt(CODE, "seller's GSTIN", stated.seller_gstin, invoice.supplier_tax_id)
    # An export is registered in rupees whatever it is billed in, and any total may be rounded to the rupee.
    if invoice.gross is not None and stated.total is not None and invoice.currency in (None, "INR"):
        totals = [*_totals(invoice), abs(invoice.gross + (invoice.withholding or 0))]
        if not _is_among(stated.total, totals, Decimal(1)):
            yield doubt("gross", "total", stated.total, abs(invoice.gross))
