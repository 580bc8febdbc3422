"""Whether two parts of a file are one invoice, and what they say together."""

from dataclasses import replace
from typing import Any

from invoice_assets.model.invoice import Doubt, Invoice
from invoice_assets.model.totals import TOLERANCE
from invoice_assets.values.accounts import distinct_accounts
from invoice_assets.values.names import has_legal_form, is_same_name, name_key
from invoice_assets.values.tax_ids import is_same_tax_id
from invoice_assets.values.text import squeezed

# Either may give these alone.
SUPPLEMENTS = (
    *("payee", "payment_method", "payment_reference", "payment_notice", "cited_invoice_id", "replacement_notice"),
    *("delivery_ids", "site_ids", "payment_terms"),
)
PERIOD = ("billing_period", "period_start", "period_end")
SETTLEMENT = ("final_rounding", "deductions", "prepaid")
COLLECTED = ("direct_debit", "card", "cash")


def has_same_number(invoice: Invoice, other: Invoice) -> bool:
    return bool(invoice.invoice_id) and squeezed(invoice.invoice_id or "") == squeezed(other.invoice_id or "")


def is_copy(invoice: Invoice, other: Invoice) -> bool:
    if not has_same_number(invoice, other) or invoice.document_type != other.document_type:
        return False
    is_nameless = bool(invoice.supplier_name) != bool(other.supplier_name) and None not in (invoice.gross, other.gross)
    if is_nameless and not (invoice.invoice_date and other.invoice_date):
        return False  # a number and a total are too little to go by
    doubted = {doubt.field for doubt in (*invoice.doubts, *other.doubts)} - {"gross"}
    facts = ({getattr(invoice, name), getattr(other, name)} for name in {"gross", "currency", "invoice_date"} - doubted)
    return all(len(values - {None}) < 2 for values in facts) and not are_other_suppliers(invoice, other)


def are_other_suppliers(invoice: Invoice, other: Invoice) -> bool:
    """Tax IDs of one kind decide. A name may be given in short, as a logo gives it."""
    one, two = invoice.supplier_tax_id, other.supplier_tax_id
    if one and two and is_same_tax_id(one, two):
        return False
    if one and two and len(squeezed(one)) == len(squeezed(two)):
        return True
    if not (invoice.supplier_name and other.supplier_name):
        return False
    short, long = sorted((invoice.supplier_name, other.supplier_name), key=lambda name: len(name_key(name)))
    is_shortened = not has_legal_form(short) and name_key(long).startswith(name_key(short))
    return not (is_shortened or is_same_name(short, long))


def completed(invoice: Invoice, other: Invoice) -> Invoice:
    """A stamp, a deduction or a second account on either still counts."""
    taken = [name for name in SUPPLEMENTS if getattr(other, name) and not getattr(invoice, name)]
    taken += ["payment_method"] * (other.payment_method in COLLECTED and invoice.payment_method not in COLLECTED)
    taken += PERIOD if other.billing_period and not invoice.period_start else ()
    doubts = invoice.doubts
    is_settled = any(getattr(other, name) for name in SETTLEMENT) and other.gross == invoice.gross
    if is_settled and invoice.payable is not None and other.payable is not None:
        is_same_amount = abs(invoice.payable - other.payable) < TOLERANCE
        if is_same_amount and other.deductions and not invoice.deductions:
            taken += (*SETTLEMENT, "payment_notice")  # what XML can only call prepaid
        elif not is_same_amount:
            taken += SETTLEMENT if abs(other.payable) < abs(invoice.payable) else ()
            reason = f"It is given twice, once with {invoice.payable} to pay and once with {other.payable}"
            doubts += (Doubt("payable", reason),) if other.deductions or not other.payment_notice else ()
    values: dict[str, Any] = {name: getattr(other, name) for name in taken}
    evidence = {name: other.evidence[name] for name in (*taken, "bank_accounts") if name in other.evidence}
    accounts = distinct_accounts((*invoice.bank_accounts, *other.bank_accounts))
    return replace(invoice, **values, bank_accounts=accounts, doubts=doubts, evidence=evidence | invoice.evidence)
