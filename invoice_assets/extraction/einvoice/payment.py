"""How much of an e-invoice is to be paid, how, and to whom."""

import re
from dataclasses import replace
from typing import Any

from invoice_assets.extraction.einvoice.amounts import Amounts
from invoice_assets.extraction.einvoice.syntax import meanings
from invoice_assets.extraction.einvoice.tree import Node
from invoice_assets.model.invoice import Doubt, Invoice, PaymentMethod
from invoice_assets.model.totals import TOLERANCE, ZERO
from invoice_assets.values.accounts import compact, distinct_accounts, is_iban
from invoice_assets.values.names import is_same_name
from invoice_assets.values.terms import printed_terms

BIC = re.compile(r"[A-Z]{6}[A-Z\d]{2}(?:[A-Z\d]{3})?")
# A mask, or what is written only because the element is required.
NO_ACCOUNT = re.compile(r"\*|XXX|^[\D0]*$", re.IGNORECASE)


def with_payment(invoice: Invoice, amounts: Amounts) -> tuple[Invoice, bool]:
    """Also gives whether its figures explain the amount due."""
    document = amounts.document
    settled, is_explained = _settled(invoice, amounts)
    return replace(
        settled,
        bank_accounts=_accounts(document),
        payee=_payee(document),
        payment_method=_method(document),
        payment_reference=document.text("payment_reference"),
        payment_terms=printed_terms(document.texts("terms"), are_terms=True),
        payment_notice=settled.payment_notice or document.text("paid_notice"),
    ), is_explained


def unexplained_due(invoice: Invoice) -> Doubt:
    reason = f"The total, with rounding and less what is withheld or prepaid, is {invoice.payable}"
    return Doubt("payable", f"{reason}, but the amount due is {invoice.amount_due}")


def _accounts(document: Node) -> tuple[str, ...]:
    """An IBAN with wrong check digits is kept, so that it fails the comparison with the supplier's account."""
    accounts = []
    for means in document.all("means"):
        code = means.text("means.bank_code") or ""
        for number in means.texts("means.accounts"):
            if is_iban(number):
                accounts.append(compact(number))
            elif not NO_ACCOUNT.search(number):
                is_domestic = not (BIC.fullmatch(compact(code)) or NO_ACCOUNT.search(code))
                is_apart = is_domestic and not compact(number).startswith(compact(code))
                accounts.append(f"{code} {number}" if is_apart else number)
    debited = set(map(compact, document.texts("debited_accounts")))
    return distinct_accounts(account for account in accounts if compact(account) not in debited)


def _payee(document: Node) -> str | None:
    payee, seller = document.first("payee"), document.first("supplier")
    name = payee and (payee.text("party.name") or payee.text("party.id"))
    names = [text for term in ("party.name", "party.trading_name", "party.id") if seller for text in seller.texts(term)]
    return None if not name or any(is_same_name(name, own) for own in names) else name


def _method(document: Node) -> PaymentMethod | None:
    """Several are only offered, unless a mandate shows which is used."""
    codes = document.texts("means_codes")
    methods: set[Any] = {min(meanings(document.syntax.methods, code), default=None) for code in codes}
    has_mandate = bool(document.first("mandate") or document.first("debited_accounts"))
    if has_mandate and ("direct_debit" in methods or (document.first("mandate") and methods <= {None})):
        return "direct_debit"
    return methods.pop() if len(methods) == 1 else None


def _settled(invoice: Invoice, amounts: Amounts) -> tuple[Invoice, bool]:
    """EN 16931 has no term for what the buyer withholds, so senders leave it in the amount due or call it prepaid."""
    gross, due = invoice.gross, invoice.amount_due
    if gross is None:
        return invoice, True
    prepaid, rounding = amounts.or_zero("prepaid"), amounts.or_zero("rounding")
    withheld, remitted = amounts.sum_of("withheld"), amounts.sum_of("tax_remitted") + amounts.sum_of("retained")
    before = (invoice.subtotal or ZERO) + (invoice.tax or ZERO)
    if withheld and any(abs(before + inside - withheld - gross) < TOLERANCE for inside in (ZERO, rounding)):
        invoice, before, withheld = replace(invoice, withholding=withheld), before - withheld, ZERO
    # ZUGFeRD 2.0 and FatturaPA count the rounding in the total; EN 16931 adds it afterwards.
    if rounding and (before + rounding == gross if due is None else gross - prepaid - due in (0, withheld + remitted)):
        is_inside = before + rounding == gross or before != gross
        invoice, rounding = replace(invoice, rounding=rounding if is_inside else None), ZERO
    deductions, left = withheld + remitted, gross + rounding - prepaid
    gap = ZERO if due is None else left - due
    is_called_prepaid = due is not None and abs(gap) < TOLERANCE and abs(prepaid) >= abs(deductions)
    if is_called_prepaid:
        prepaid -= deductions
    is_explained = (
        is_called_prepaid or due is None or any(abs(gap - taken) < TOLERANCE for taken in (withheld, deductions))
    )
    invoice = replace(
        invoice,
        final_rounding=rounding or None,
        deductions=deductions or None,
        prepaid=prepaid or None,
        payment_notice=f"Prepaid amount {abs(prepaid)} {invoice.currency or ''}".strip() if prepaid else None,
    )
    return invoice, is_explained
